#pragma once

#include "db/database.h"
#include "db/invocation.h"
#include "formats/results/results.h"

namespace perfcal {

/// What is stored with imported times.
struct ImportSettings {
    std::string label;
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    SeriesRole role = SeriesRole::model;  ///< a renewal replaces the older times, and so is stored even if
                                          ///< they are the same
};

/// Returns the run's id, or nothing if the database has the same times already.
std::optional<int64_t> store_import(Results results, Database& database, const Invocation& invocation,
                                    const ImportSettings& options);

}  // namespace perfcal
