#include "serve/pruning.h"

#include <algorithm>

namespace perfcal {
namespace {

void add_served(const std::vector<SeriesResults>& all, const Conditions& conditions,
                const Staleness& staleness, std::set<int64_t>& needed) {
    for (const auto& pool : served_pools(all, conditions, staleness)) {
        needed.insert(pool.series.front()->run_id);
        for (const auto* member : pool.series_in_force()) needed.insert(member->run_id);
    }
}

/// A later one of the same outcome, size and configuration says all that it does.
bool is_last_open_failure(const Group& group, const SeriesResults& failed) {
    const Group open = open_failures(group, failed);
    const auto last = std::find_if(open.rbegin(), open.rend(), [&](const SeriesResults* each) {
        return each->failure->outcome == failed.failure->outcome && each->failed_at == failed.failed_at &&
               ran_same_code(each->record, failed.record, failed.failed_at);
    });
    return last != open.rend() && *last == &failed;
}

/// Returns whether it added any.
bool add_witnesses(const Group& group, std::set<int64_t>& needed) {
    const size_t count = needed.size();
    for (const auto* failed : group) {
        if (!failed->has_fault() || !needed.contains(failed->run_id)) continue;
        // Without the runs that passed at that size, a closed failure would open.
        for (const auto* other : group) {
            if (passes_where_other_failed(*other, *failed)) needed.insert(other->run_id);
        }
    }
    return needed.size() != count;
}

}  // namespace

std::set<int64_t> needed_runs(const std::vector<SeriesResults>& all, const Staleness& staleness) {
    std::set<int64_t> needed;
    for (const Clock clock : {Clock::host, Clock::device}) {
        for (const Cache cache : {Cache::warm, Cache::cold}) {
            for (const bool loaded : {false, true})
                add_served(all, {clock, cache, loaded}, staleness, needed);
        }
    }
    const std::vector<Group> groups = group_series(all);
    for (const auto& group : groups) {
        // `fleet` goes by the newest of each.
        for (const RunKind kind : {RunKind::qualification, RunKind::check}) {
            const auto newest = std::find_if(group.rbegin(), group.rend(),
                                             [&](const auto* each) { return each->run_kind == kind; });
            if (newest != group.rend()) needed.insert((*newest)->run_id);
        }
        for (const auto* series : group) {
            const bool is_on_newest_stack = series->record.device == group.back()->record.device;
            if (series->has_fault() && is_last_open_failure(group, *series) &&
                (is_on_newest_stack || needed.contains(series->run_id) ||
                 std::ranges::any_of(group, [&](const auto* other) {
                     return needed.contains(other->run_id) && other->record.variant == series->record.variant;
                 }))) {
                needed.insert(series->run_id);
            }
        }
    }
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        for (const auto& group : groups) has_grown |= add_witnesses(group, needed);
    }
    return needed;
}

}  // namespace perfcal
