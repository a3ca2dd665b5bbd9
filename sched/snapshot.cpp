#include "sched/snapshot.h"

#include <algorithm>
#include <tuple>

#include "core/backend.h"
#include "sched/staleness.h"

namespace perfcal {
namespace {

std::vector<StoredTime> times_under(const SeriesResults& series, const Conditions& conditions) {
    // The host's clock is the CPU's own.
    const Clock clock = series.record.device.backend == host_backend ? Clock::host : conditions.clock;
    std::vector<StoredTime> times;
    if (series.failure) return times;
    std::ranges::copy_if(series.times, std::back_inserter(times), [&](const StoredTime& time) {
        return time.clock == clock && time.cache == conditions.cache;
    });
    return times;
}

bool has_same_stack(const SeriesRecord& a, const SeriesRecord& b) {
    return a.device == b.device && a.codelet.source_hash == b.codelet.source_hash;
}

/// Paths aside: a codelet that has moved is the same one.
bool ran_same_code(const SeriesRecord& a, const SeriesRecord& b) {
    const auto prints = [](const Fingerprints& files) {
        std::vector<std::string> values;
        for (const auto& [path, print] : files) values.push_back(print);
        std::ranges::sort(values);
        return values;
    };
    return has_same_stack(a, b) && a.variant == b.variant && a.configuration == b.configuration &&
           prints(a.sources) == prints(b.sources);
}

bool passes_where_other_failed(const SeriesResults& series, const SeriesResults& failed) {
    return !series.failure && ran_same_code(series.record, failed.record) &&
           std::ranges::any_of(series.times, [&](const StoredTime& time) {
               return time.sizes == failed.failed_at && time.verification != Verification::guards;
           });
}

/// Whether the code gave a wrong result at a size at which no run, earlier or later, found it right.
bool is_discredited(const Group& group, const SeriesRecord& record) {
    const SeriesResults* failed = open_failure(group, record);
    return failed != nullptr && failed->failure->outcome == Outcome::wrong_result &&
           std::ranges::none_of(
               group, [&](const auto* series) { return passes_where_other_failed(*series, *failed); });
}

std::optional<DeviceModel> build_model(const Group& group, const Conditions& conditions,
                                       Staleness& staleness) {
    Group usable(group.rbegin(), group.rend());
    std::erase_if(usable, [&](const auto* series) {
        return times_under(*series, conditions).empty() || is_discredited(group, series->record);
    });
    if (usable.empty()) return std::nullopt;
    std::ranges::stable_sort(usable, {}, [&](const SeriesResults* series) {
        return std::tuple(!staleness.is_from_this_host(*series), !staleness.reason(*series).empty(),
                          series->record.loaded != conditions.prefer_loaded);
    });

    const SeriesResults& best = *usable.front();
    DeviceModel model{best.record.codelet, best.record.device, best.host, best.record.loaded};
    std::erase_if(usable, [&](const auto* series) {
        return !has_same_stack(series->record, best.record) || series->record.loaded != model.loaded ||
               series->host != best.host;
    });
    for (const auto* first : usable) {
        const SeriesRecord& record = first->record;
        if (std::ranges::count(model.variants, record.variant, &VariantModel::name) != 0) continue;
        std::vector<StoredTime> times;
        for (const auto* series : usable) {
            if (!ran_same_code(series->record, record) || series->record.libraries != record.libraries) {
                continue;
            }
            std::ranges::move(times_under(*series, conditions), std::back_inserter(times));
        }
        const SeriesResults* failed = open_failure(group, record);
        model.variants.push_back({record.variant, record.configuration, History(model.codelet, times),
                                  staleness.reason(*first),
                                  failed != nullptr ? failed->failure : std::nullopt});
    }
    std::ranges::sort(model.variants, {}, &VariantModel::name);
    return model;
}

}  // namespace

std::vector<Group> group_series(const std::vector<SeriesResults>& all) {
    std::map<std::pair<std::string, std::string>, Group> by_place;
    for (const auto& each : all) by_place[{each.record.codelet.name, each.record.device.id}].push_back(&each);
    std::vector<Group> groups;
    for (auto& [place, group] : by_place) groups.push_back(std::move(group));
    return groups;
}

const SeriesResults* open_failure(const Group& group, const SeriesRecord& record) {
    const SeriesResults* failed = nullptr;
    for (const auto* series : group) {
        if (series->failure && is_fault(series->failure->outcome) && ran_same_code(series->record, record)) {
            failed = series;
        } else if (failed != nullptr && passes_where_other_failed(*series, *failed)) {
            failed = nullptr;
        }
    }
    return failed;
}

Prediction DeviceModel::predict(std::span<const int64_t> sizes) const {
    const auto rank = [](const Prediction& each) {
        return std::tuple(each.variant->open_failure.has_value(), !each.variant->stale_reason.empty(),
                          each.estimate.basis == Basis::extrapolated, each.estimate.time_us);
    };
    Prediction best;
    for (const auto& variant : variants) {
        const Prediction candidate{variant.history.predict(sizes), &variant};
        if (best.variant == nullptr || rank(candidate) < rank(best)) best = candidate;
    }
    return best;
}

Snapshot::Snapshot(const std::vector<SeriesResults>& series, const Conditions& conditions) {
    Staleness staleness;
    for (const auto& group : group_series(series)) {
        if (auto model = build_model(group, conditions, staleness)) models_.push_back(std::move(*model));
    }
}

const DeviceModel* Snapshot::find(std::string_view codelet, std::string_view device) const {
    const auto found = std::ranges::find_if(models_, [&](const DeviceModel& model) {
        return model.codelet.name == codelet && model.device.id == device;
    });
    return found != models_.end() ? &*found : nullptr;
}

std::vector<const DeviceModel*> Snapshot::find_all(std::string_view codelet) const {
    std::vector<const DeviceModel*> found;
    for (const auto& model : models_) {
        if (model.codelet.name == codelet) found.push_back(&model);
    }
    return found;
}

}  // namespace perfcal
