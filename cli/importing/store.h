#pragma once

#include "cli/commands/commands.h"
#include "db/database.h"
#include "formats/results/results.h"

namespace perfcal {

/// Returns the run's id, or nothing if the database has the same times already.
std::optional<int64_t> store_import(Results results, Database& database, const CommonOptions& common,
                                    const ImportOptions& options);

}  // namespace perfcal
