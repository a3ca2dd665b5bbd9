#pragma once

#include "models/model.h"
#include "sched/pool.h"

namespace perfcal {

// Commands that add samples fit and store the models, so that readers need not. A reader that finds none for
// a pool, as while a run is going or after one was killed, makes do with a quick fit.

struct LoadedTable {
    TimeTable table;
    std::string revision;  ///< changes with the times behind it
    bool is_makeshift = false;
};

LoadedTable load_table(Database& database, const Pool& pool);

/// It does without the manifest's expressions: their parser would bring OpenMP's runtime into libperfcal's
/// host, and that prints and binds threads as it loads.
Model quick_fit(Database& database, const Pool& pool);

}  // namespace perfcal
