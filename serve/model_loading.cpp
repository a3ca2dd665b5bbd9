#include "serve/model_loading.h"

#include "models/fitting/fit.h"
#include "serve/serving.h"

namespace perfcal {

Model quick_fit(Database& database, const Pool& pool) {
    const CodeletInfo& codelet = pool.record().codelet;
    const SeriesResults& newest = *pool.series.front();
    if (!newest.is_outline) return fit_model(codelet, pool.points(), Effort::quick);
    const std::vector<SeriesResults> all = database.read_series({codelet.name});
    for (const auto& whole : all_pools(all)) {
        if (whole.clock == pool.clock && whole.cache == pool.cache &&
            std::ranges::count(whole.series, newest.id, &SeriesResults::id) != 0)
            return fit_model(codelet, whole.points(), Effort::quick);
    }
    throw Error("the times of {} changed while they were read; try again", codelet.name);
}

LoadedTable load_table(Database& database, const Pool& pool) {
    const ModelKey key = pool.key();
    if (const auto stored = database.read_model(key)) {
        auto table = TimeTable::from_bytes(stored->table);
        if (table && table->range.dimensions == pool.record().codelet.sizes.size())
            return {std::move(*table), stored->key.inputs};
    }
    return {quick_fit(database, pool).table, std::to_string(key.last_cell_id), true};
}

}  // namespace perfcal
