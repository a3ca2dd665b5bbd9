#include "sched/model_loading.h"

#include <deque>

#include "models/fitting/fit.h"

namespace perfcal {

Model quick_fit(Database& database, Pool pool) {
    std::deque<SeriesResults> completed;
    for (const SeriesResults*& series : pool.series) {
        if (!series->is_outline) continue;
        database.complete(completed.emplace_back(*series));
        series = &completed.back();
    }
    return fit_model(pool.record().codelet, pool.points(), Effort::quick);
}

LoadedTable load_table(Database& database, const Pool& pool) {
    if (const auto stored = database.read_model(pool.key())) {
        auto table = TimeTable::from_bytes(stored->table);
        if (table && table->range.dimensions == pool.record().codelet.sizes.size())
            return {std::move(*table)};
    }
    return {quick_fit(database, pool).table, true};
}

}  // namespace perfcal
