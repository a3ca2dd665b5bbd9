#pragma once

#include <cstdint>

#include "db/sqlite.h"

namespace perfcal {

/// SQLite's `application_id` in perfcal's files: "PCAL".
inline constexpr int64_t application_id = 0x5043'414c;

/// SQLite's `user_version`.
inline constexpr int64_t format_version = 1;

/// Creates the tables in an empty database, inside the caller's transaction.
void create_schema(Connection& connection);

}  // namespace perfcal
