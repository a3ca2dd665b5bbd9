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

const VariantModel* DeviceModel::variant(std::string_view name) const {
    const auto found = std::ranges::find(variants, name, &VariantModel::name);
    return found != variants.end() ? &*found : nullptr;
}

std::optional<Prediction> DeviceModel::predict(std::span<const int64_t> sizes,
                                               std::string_view variant_name) const {
    if (variant_name.empty()) return predict(sizes);
    const VariantModel* named = variant(variant_name);
    if (named == nullptr) return std::nullopt;
    return Prediction{named->predict(sizes), named};
}

Prediction DeviceModel::fastest_of_several(std::span<const int64_t> sizes) const {
    const auto rank = [](const Prediction& each) {
        return std::tuple(each.variant->pool.open_failure.has_value(), each.variant->is_stale,
                          each.estimate.basis == Basis::extrapolated, each.estimate.time_us);
    };
    Prediction best;
    for (const auto& variant : variants) {
        const Prediction candidate{variant.predict(sizes), &variant};
        if (best.variant == nullptr || rank(candidate) < rank(best)) best = candidate;
    }
    return best;
}

Snapshot::Snapshot(std::vector<SeriesResults> series, Database& database, const Conditions& conditions,
                   const Staleness& staleness)
    : series_(std::move(series)) {
    for (auto& pool : served_pools(series_, conditions, staleness)) {
        const Place place{pool.record().codelet.name, pool.record().device.id};
        if (models_.empty() || place_of(models_.back()) != place) models_.emplace_back();
        const bool is_stale = !pool.stale_reason.empty();
        auto& variant = models_.back().variants.emplace_back(
            VariantModel{load_table(database, pool), std::move(pool), is_stale});
        // Runtimes observe nothing else.
        if (variant.pool.clock == Clock::host && variant.pool.cache == Cache::warm) {
            variant.correction.set(database.read_correction(variant.pool.series.front()->id));
        }
    }
}

const DeviceModel* Snapshot::find(std::string_view codelet, std::string_view device) const {
    const Place place{codelet, device};
    const auto found = std::ranges::lower_bound(models_, place, {}, place_of);
    return found != models_.end() && place_of(*found) == place ? &*found : nullptr;
}

}  // namespace perfcal
