#include "sched/snapshot.h"

#include <algorithm>
#include <tuple>

namespace perfcal {
namespace {

using Place = std::pair<std::string_view, std::string_view>;

Place place_of(const DeviceModel& model) {
    return {model.codelet().name, model.device().id};
}

}  // namespace

Prediction DeviceModel::predict(std::span<const int64_t> sizes) const {
    const auto rank = [](const Prediction& each) {
        const ServedPool& pool = each.variant->pool;
        return std::tuple(pool.open_failure.has_value(), !pool.stale_reason.empty(),
                          each.estimate.basis == Basis::extrapolated, each.estimate.time_us);
    };
    Prediction best;
    for (const auto& variant : variants) {
        const Prediction candidate{variant.table.predict(sizes), &variant};
        if (best.variant == nullptr || rank(candidate) < rank(best)) best = candidate;
    }
    return best;
}

Snapshot::Snapshot(std::vector<SeriesResults> series, Database& database, const Conditions& conditions)
    : series_(std::move(series)) {
    for (auto& pool : served_pools(series_, conditions)) {
        const Place place{pool.record().codelet.name, pool.record().device.id};
        if (models_.empty() || place_of(models_.back()) != place) models_.emplace_back();
        models_.back().variants.push_back({load_table(database, pool), std::move(pool)});
    }
}

const DeviceModel* Snapshot::find(std::string_view codelet, std::string_view device) const {
    const Place place{codelet, device};
    const auto found = std::ranges::lower_bound(models_, place, {}, place_of);
    return found != models_.end() && place_of(*found) == place ? &*found : nullptr;
}

}  // namespace perfcal
