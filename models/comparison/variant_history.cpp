#include "models/comparison/variant_history.h"

#include <algorithm>
#include <set>

#include "models/comparison/differences.h"

namespace perfcal {
namespace {

bool is_more_of_the_same(const StoredRun& last, const std::vector<SeriesResults>& gathered,
                         const StoredRun& run, const std::vector<SeriesResults>& own) {
    const auto key = [](const RunRecord& record) {
        return std::tie(record.kind, record.label, record.host, record.system);
    };
    if (run.record.kind == RunKind::qualification || key(run.record) != key(last.record)) return false;
    return std::ranges::all_of(own, [&](const SeriesResults& series) {
        return std::ranges::any_of(gathered, [&](const SeriesResults& other) {
            return ran_same_code(series.record, other.record) && has_same_build(series.record, other.record);
        });
    });
}

VariantHistory::Step step_of(const RunComparison& comparison, const SeriesChange& pair) {
    VariantHistory::Step step{comparison.after, pair.after, pair, comparison.stack,
                              find_other_causes(comparison)};
    std::erase_if(step.stack, [&](const Difference& each) {
        return !each.devices.empty() && std::ranges::count(each.devices, pair.record().device.id) == 0;
    });
    return step;
}

}  // namespace

std::vector<RunSet> group_runs(const std::vector<StoredRun>& runs, std::vector<SeriesResults> series) {
    std::map<int64_t, std::vector<SeriesResults>> of_run;
    for (auto& each : series) of_run[each.run_id].push_back(std::move(each));
    std::vector<RunSet> sets;
    for (const auto& run : runs) {
        auto& own = of_run[run.id];
        if (own.empty()) continue;
        if (sets.empty() || !is_more_of_the_same(sets.back().newest(), sets.back().series, run, own)) {
            sets.push_back({label_or_id(run.record.label, run)});
        }
        sets.back().runs.push_back(run);
        std::ranges::move(own, std::back_inserter(sets.back().series));
    }
    for (auto& set : sets) set = gather_runs(set.name, std::move(set.runs), std::move(set.series));
    return sets;
}

std::vector<VariantHistory> follow_series(const std::vector<RunSet>& sets) {
    std::vector<VariantHistory> histories;
    for (const auto& set : sets) {
        std::map<const SeriesResults*, size_t> history_ending_in;
        std::set<const RunSet*, std::greater<>> ends;  // the latest first
        for (size_t i = 0; i < histories.size(); ++i) {
            history_ending_in[histories[i].steps.back().series] = i;
            ends.insert(histories[i].steps.back().runs);
        }
        std::set<const SeriesResults*> continued;
        for (const auto* earlier : ends) {
            const RunComparison comparison =
                compare_runs(*earlier, set, 1.0 / static_cast<double>(sets.size() - 1));
            for (const auto& pair : comparison.series) {
                if (pair.after != nullptr && history_ending_in.contains(pair.before) &&
                    continued.insert(pair.after).second) {
                    histories[history_ending_in.at(pair.before)].steps.push_back(step_of(comparison, pair));
                }
            }
        }
        for (const auto& series : set.series) {
            const SeriesStatus status = series.has_fault() ? SeriesStatus::new_failure : SeriesStatus::added;
            if (!continued.contains(&series))
                histories.push_back({{{&set, &series, {{nullptr, &series}, status}}}});
        }
    }
    return histories;
}

}  // namespace perfcal
