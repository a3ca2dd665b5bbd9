#include "serve/query/validations.h"

namespace perfcal {

std::optional<Validation> stored_validation(const Pool& pool, const TimeTable& table,
                                            const std::vector<SeriesResults>& stored) {
    const SeriesResults& newest = *pool.series.front();
    std::optional<Validation> found;
    for (size_t left = stored.size(); left > 0; --left) {
        const SeriesResults& each = stored[left - 1];
        if (each.run_kind != RunKind::validation || each.host != newest.host ||
            each.started_at < newest.started_at || each.record.loaded != newest.record.loaded ||
            each.record.codelet.name != newest.record.codelet.name ||
            !ran_same_code(each.record, newest.record))
            continue;
        const auto times = pool.times_of(each);
        if (times.empty()) continue;
        Validation validation = validate_model(table, newest.record.codelet.sizes, times);
        if (validation.validity != Validity::too_few_sizes) return validation;
        if (!found) found = std::move(validation);
    }
    return found;
}

}  // namespace perfcal
