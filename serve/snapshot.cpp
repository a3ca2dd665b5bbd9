#include "serve/snapshot.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/text.h"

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
    return named != nullptr ? predict(sizes, *named) : std::nullopt;
}

std::optional<Prediction> DeviceModel::fastest_of_several(std::span<const int64_t> sizes) const {
    const auto rank = [](const Prediction& each) {
        return std::tuple(each.variant->pool.open_failure.has_value(), each.variant->is_stale,
                          each.estimate.basis == Basis::extrapolated, each.estimate.time_us);
    };
    std::optional<Prediction> best;
    for (const auto& variant : variants) {
        const auto candidate = predict(sizes, variant);
        if (candidate && (!best || rank(*candidate) < rank(*best))) best = candidate;
    }
    return best;
}

std::string DeviceModel::objections(std::span<const int64_t> sizes, std::string_view variant_name) const {
    std::vector<std::string> all;
    for (const auto& each : variants) {
        if (variant_name.empty() || each.name() == variant_name)
            all.push_back(fmt::format("{}: {}", each.name(), each.valid_sizes.objection(sizes)));
    }
    return join(all, "; ");
}

Snapshot::Snapshot(std::vector<SeriesResults> series, Database& database, const Conditions& conditions,
                   const Staleness& staleness)
    : series_(std::move(series)) {
    for (auto& pool : served_pools(series_, conditions, staleness)) {
        const Place place{pool.record().codelet.name, pool.record().device.id};
        if (models_.empty() || place_of(models_.back()) != place) models_.emplace_back();
        const bool is_stale = !pool.stale_reason.empty();
        auto& variant = models_.back().variants.emplace_back(
            VariantModel{load_table(database, pool), ValidSizes(pool), std::move(pool), is_stale});
        // Runtimes observe nothing else.
        if (variant.pool.clock == Clock::host && variant.pool.cache == Cache::warm) {
            variant.correction.set(database.read_correction(variant.pool.series.front()->id));
        }
    }
}

void Snapshot::take_sizes_in_order(const std::vector<std::string>& names) {
    Sizes places(names.size());
    std::iota(places.begin(), places.end(), 0);
    for (auto& model : models_) {
        const auto own = model.codelet().in_order(names, places);
        if (own && *own != places) model.places_in_call.assign(own->begin(), own->end());
    }
}

const DeviceModel* Snapshot::find(std::string_view codelet, std::string_view device) const {
    const Place place{codelet, device};
    const auto found = std::ranges::lower_bound(models_, place, {}, place_of);
    return found != models_.end() && place_of(*found) == place ? &*found : nullptr;
}

}  // namespace perfcal
