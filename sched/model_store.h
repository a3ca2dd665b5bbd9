#pragma once

#include "models/model.h"
#include "sched/pool.h"

namespace perfcal {

// Commands that add samples fit and store the models, so that readers need not. A reader that finds none for
// a pool, as while a run is going or after one was killed, makes do with a quick fit.

struct LoadedTable {
    TimeTable table;
    bool is_makeshift = false;
};

LoadedTable load_table(Database& database, const Pool& pool);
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

/// The same for every pool that a run has added to.
std::vector<FittedModel> fit_run(Database& database, int64_t run_id, int threads);

}  // namespace perfcal
