#include "models/comparison/run_set.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "core/text.h"
#include "models/fleet/node.h"

namespace perfcal {
namespace {

void prepend_once(std::vector<int64_t>& ids, int64_t id) {
    if (std::ranges::count(ids, id) == 0) ids.insert(ids.begin(), id);
}

/// Takes in runs from the newest back.
class Gatherer {
public:
    explicit Gatherer(RunSet& set) : set_(set) {}

    void add_run(const StoredRun& run, std::span<SeriesResults> members) {
        for (auto& series : members) name_card(series);
        const RunRecord& newest = set_.newest().record;
        const bool is_same_system = run.record.system == newest.system &&
                                    (run.record.host == newest.host || newest.kind == RunKind::imported);
        const bool has_other_stack = std::ranges::any_of(members, [&](const SeriesResults& series) {
            const auto known = devices_.find(series.record.device.id);
            return known != devices_.end() && known->second != series.record.device;
        });
        std::vector<SeriesResults> added;
        for (auto& series : members) {
            renumber_processes(series);
            const auto place = places_.find(key_of(series.record));
            if (is_same_system && place != places_.end()) {
                merge(set_.series[place->second], series, run);
            } else if (is_same_system && !has_other_stack && !is_gone(series.record)) {
                added.push_back(std::move(series));
            } else {
                prepend_once(set_.superseded, run.id);
            }
        }
        for (auto& series : added) {
            devices_.emplace(series.record.device.id, series.record.device);
            places_.emplace(key_of(series.record), set_.series.size());
            set_.series.push_back(std::move(series));
        }
        absent_.insert(absent_.end(), run.record.absent.begin(), run.record.absent.end());
        if (run.status != RunStatus::complete) unfinished_.insert(run.id);
    }

    void set_other_cards_apart() {
        for (auto& series : std::exchange(set_.series, {})) {
            auto& place = other_cards_.contains(series.record.device.id) ? set_.other_cards : set_.series;
            place.push_back(std::move(series));
        }
    }

private:
    using Key = std::tuple<std::string, std::string, std::string, bool>;

    static Key key_of(const SeriesRecord& record) {
        return {record.device.id, record.codelet.name, record.variant, record.loaded};
    }

    void name_card(SeriesResults& series) {
        const auto name = node_devices_.name_of(series);
        if (!name || *name == series.record.device.id) return;
        series.record.device.id = *name;
        other_cards_.insert(*name);
    }

    void renumber_processes(SeriesResults& series) {
        for (auto& time : series.times) {
            time.process =
                processes_.try_emplace({series.run_id, time.process}, std::ssize(processes_)).first->second;
        }
    }

    /// A later run looked for it in vain.
    bool is_gone(const SeriesRecord& record) const {
        return std::ranges::any_of(absent_, [&](const Absence& absence) {
            if (!absence.codelet.empty()) return absence.codelet == record.codelet.name;
            return !devices_.contains(record.device.id) &&
                   (absence.device == record.device.id || absence.device == record.device.backend);
        });
    }

    void merge(SeriesResults& kept, SeriesResults& earlier, const StoredRun& run) {
        if (!ran_same_code(kept.record, earlier.record)) return prepend_once(set_.superseded, run.id);
        kept.trials += earlier.trials;
        if (earlier.has_fault()) {
            if (!kept.has_fault()) {
                std::tie(kept.failure, kept.failed_at, kept.failed_seed, kept.failures) =
                    std::tuple(earlier.failure, earlier.failed_at, earlier.failed_seed, 0);
                prepend_once(set_.failed_earlier, run.id);
            }
            kept.failures += earlier.failures;
        } else if (kept.run_kind != RunKind::qualification && earlier.run_kind != RunKind::qualification &&
                   has_same_build(kept.record, earlier.record)) {
            kept.times.insert(kept.times.end(), earlier.times.begin(), earlier.times.end());
            prepend_once(set_.pooled, run.id);
        } else if (unfinished_.contains(kept.run_id) && earlier.times.size() > kept.times.size()) {
            kept.times = std::move(earlier.times);
        } else {
            std::set<Sizes> covered;
            for (const auto& time : kept.times) covered.insert(time.sizes);
            const auto replaced = std::erase_if(
                earlier.times, [&](const StoredTime& time) { return covered.contains(time.sizes); });
            kept.times.insert(kept.times.end(), earlier.times.begin(), earlier.times.end());
            if (replaced > 0) prepend_once(set_.superseded, run.id);
        }
    }

    RunSet& set_;
    NodeDevices node_devices_;
    std::set<std::string> other_cards_;
    std::map<Key, size_t> places_;
    std::map<std::string, DeviceIdentity> devices_;
    std::map<std::pair<int64_t, int>, int> processes_;
    std::vector<Absence> absent_;
    std::set<int64_t> unfinished_;
};

}  // namespace

void RunSet::include_other_cards() {
    std::ranges::move(other_cards, std::back_inserter(series));
    other_cards.clear();
}

std::vector<DeviceIdentity> RunSet::devices() const {
    std::vector<DeviceIdentity> found;
    for (const auto& each : series) {
        if (std::ranges::count(found, each.record.device.id, &DeviceIdentity::id) == 0) {
            found.push_back(each.record.device);
        }
    }
    return found;
}

std::string RunSet::why_absent(const std::string& codelet, const DeviceIdentity& device) const {
    std::string reason;
    for (const auto& run : runs) {
        for (const auto& absence : run.record.absent) {
            if (absence.codelet == codelet || absence.device == device.id) reason = absence.reason;
        }
    }
    if (!reason.empty()) return reason;
    const auto& absent = newest().record.absent;
    const auto of_backend = std::ranges::find(absent, device.backend, &Absence::device);
    const bool has_backend = std::ranges::count(devices(), device.backend, &DeviceIdentity::backend) != 0;
    return of_backend != absent.end() && !has_backend ? of_backend->reason : "";
}

std::string label_or_id(const std::string& label, const StoredRun& run) {
    return label.empty() ? "@" + std::to_string(run.id) : one_line(label);
}

RunSet gather_runs(std::string name, std::vector<StoredRun> runs, std::vector<SeriesResults> series) {
    RunSet set{std::move(name), std::move(runs)};
    std::map<int64_t, std::vector<SeriesResults>> of_run;
    for (auto& each : series) of_run[each.run_id].push_back(std::move(each));
    Gatherer gatherer(set);
    std::for_each(set.runs.rbegin(), set.runs.rend(),
                  [&](const StoredRun& run) { gatherer.add_run(run, of_run[run.id]); });
    gatherer.set_other_cards_apart();
    return set;
}

}  // namespace perfcal
