#pragma once

#include "models/model.h"
#include "serve/pool.h"

namespace perfcal {

/// The stored one, or else a quick fit's.
ModelReport load_report(Database& database, const Pool& pool);

struct FittedModel {
    SeriesRecord record;
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    size_t points = 0;
    ModelReport report;
};

/// Fits on up to `threads` threads, and stores all the models together.
std::vector<FittedModel> fit_and_store(Database& database, const std::vector<Pool>& pools, int threads);

/// The same for every pool that a run has added to, and any other of its codelets that lacks a model.
std::vector<FittedModel> fit_run(Database& database, int64_t run_id, int threads);

/// And for every pool in view that lacks a model.
std::vector<FittedModel> fit_missing(Database& database, int threads);

// Commands that add samples fit and store the models, so that readers need not. A reader that finds none for
// a pool, as while a run is going or after one was killed, makes do with a quick fit.

struct LoadedTable {
    TimeTable table;
    std::string revision;  ///< changes with the times behind it
    bool is_provisional = false;
};

LoadedTable load_table(Database& database, const Pool& pool);

/// Without the `learned` family or the manifest's `flops`.
Model quick_fit(Database& database, const Pool& pool);

}  // namespace perfcal
