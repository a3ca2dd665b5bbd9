#pragma once

#include <cstdint>

#include "db/sqlite.h"

namespace perfcal {

/// SQLite's `application_id` in perfcal's files: "PCAL".
inline constexpr int64_t application_id = 0x5043'414c;

/// SQLite's `user_version`.
inline constexpr int64_t format_version = 3;

/// Creates the tables in an empty database, inside the caller's transaction.
void create_schema(Connection& connection);

/// The SQL that takes each format to the next, starting with the first.
std::span<const char* const> known_migrations();

/// Takes all the steps that the database has yet to take, or none. Needs its format to be 1 or more.
void migrate(Connection& connection, std::span<const char* const> steps = known_migrations());

/// The name of a table that is absent or has other columns than it should; empty if there is none.
std::string first_altered_table(Connection& connection);

}  // namespace perfcal
