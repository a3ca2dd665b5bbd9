#pragma once

#include "models/model.h"
#include "serve/pool.h"

namespace perfcal {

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
