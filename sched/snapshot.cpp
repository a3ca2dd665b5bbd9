#include "sched/snapshot.h"

#include <algorithm>
#include <tuple>

#include "core/backend.h"
#include "sched/staleness.h"

namespace perfcal {
namespace {

/// The series of one codelet on one device, oldest first.
using Group = std::vector<const SeriesResults*>;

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

/// A library that the manifest names is a file of the codelet's, but not part of its hash.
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

std::optional<Failure> open_failure(const Group& group, const SeriesRecord& served) {
    const SeriesResults* failed = nullptr;
    for (const auto* series : group) {
        if (!ran_same_code(series->record, served)) continue;
        const auto reaches_failure = [&](const StoredTime& time) {
            return volume(time.sizes) >= volume(failed->failed_at);
        };
        if (series->failure) {
            if (is_fault(series->failure->outcome)) failed = series;
        } else if (failed != nullptr && std::ranges::any_of(series->times, reaches_failure)) {
            failed = nullptr;
        }
    }
    return failed != nullptr ? failed->failure : std::nullopt;
}

std::optional<DeviceModel> build_model(const Group& group, const Conditions& conditions,
                                       Staleness& staleness) {
    Group usable(group.rbegin(), group.rend());
    std::erase_if(usable, [&](const auto* series) { return times_under(*series, conditions).empty(); });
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
            if (!ran_same_code(series->record, record) || series->record.libraries != record.libraries)
                continue;
            std::ranges::move(times_under(*series, conditions), std::back_inserter(times));
        }
        model.variants.push_back({record.variant, record.configuration, History(model.codelet, times),
                                  staleness.reason(*first), open_failure(group, record)});
    }
    std::ranges::sort(model.variants, {}, &VariantModel::name);
    return model;
}

}  // namespace

Prediction DeviceModel::predict(std::span<const int64_t> sizes) const {
    const auto rank = [](const Prediction& each) {
        return std::tuple(each.variant->open_failure.has_value(), each.estimate.basis == Basis::extrapolated,
                          each.estimate.time_us);
    };
    Prediction best;
    for (const auto& variant : variants) {
        const Prediction candidate{variant.history.predict(sizes), &variant};
        if (best.variant == nullptr || rank(candidate) < rank(best)) best = candidate;
    }
    return best;
}

Snapshot::Snapshot(const std::vector<SeriesResults>& series, const Conditions& conditions) {
    std::map<std::pair<std::string, std::string>, Group> groups;
    for (const auto& each : series)
        groups[{each.record.codelet.name, each.record.device.id}].push_back(&each);
    Staleness staleness;
    for (const auto& [key, group] : groups) {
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
