#include "sched/serving.h"

#include <algorithm>
#include <tuple>

#include "core/backend.h"

namespace perfcal {
namespace {

bool passes_where_other_failed(const SeriesResults& series, const SeriesResults& failed) {
    return !series.failure && series.host == failed.host &&
           ran_same_code(series.record, failed.record, failed.failed_at) &&
           series.has_passed_at(failed.failed_at);
}

/// Whether the code gave a wrong result at a size at which no run, earlier or later, found it right.
bool is_discredited(const Group& group, const SeriesResults& subject) {
    const SeriesResults* failed = open_failure(group, subject);
    return failed != nullptr && failed->failure->outcome == Outcome::wrong_result &&
           std::ranges::none_of(
               group, [&](const auto* series) { return passes_where_other_failed(*series, *failed); });
}

bool gives_times(const SeriesResults& series, Clock clock, Cache cache) {
    return !series.failure && series.record.role != SeriesRole::spot_check && series.is_for_a_model() &&
           std::ranges::any_of(series.times,
                               [&](const auto& time) { return time.clock == clock && time.cache == cache; });
}

/// Runs that were measured into different databases stay apart, so that their models need no new fit.
bool belongs_to(const Pool& pool, const SeriesResults& series) {
    const SeriesResults& first = *pool.series.front();
    return is_same_variant(series.record, first.record) &&
           series.record.libraries == first.record.libraries && series.record.loaded == first.record.loaded &&
           ((series.host == first.host && series.origin == first.origin) || pool.is_imported());
}

/// The one with the newest series first.
std::vector<Pool> pools_of(const Group& group, Clock clock, Cache cache) {
    std::vector<Pool> pools;
    for (const auto* series : Group(group.rbegin(), group.rend())) {
        if (!gives_times(*series, clock, cache)) continue;
        const auto own =
            std::ranges::find_if(pools, [&](const Pool& pool) { return belongs_to(pool, *series); });
        (own != pools.end() ? *own : pools.emplace_back(Pool{{}, clock, cache})).series.push_back(series);
    }
    std::erase_if(pools, [&](const Pool& pool) { return is_discredited(group, *pool.series.front()); });
    return pools;
}

std::vector<ServedPool> served_of(const Group& group, const Conditions& conditions, Staleness& staleness) {
    const Clock clock = conditions.clock_of(group.back()->record.device);
    std::vector<Pool> pools = pools_of(group, clock, conditions.cache);
    // What has failed on this host is not made good by another's model.
    std::erase_if(pools, [&](const Pool& pool) {
        return !staleness.is_from_this_host(*pool.series.front()) &&
               std::ranges::any_of(group, [&](const auto* own) {
                   return own->failure && staleness.is_from_this_host(*own) &&
                          own->record.variant == pool.record().variant;
               });
    });
    std::ranges::stable_sort(pools, {}, [&](const Pool& pool) {
        const SeriesResults& newest = *pool.series.front();
        const bool is_borrowed = !staleness.is_from_this_host(newest);
        return std::tuple(is_borrowed, is_borrowed ? staleness.distance(newest) : 0,
                          is_borrowed ? -newest.typical_of : 0, !staleness.reason(newest).empty(),
                          newest.record.loaded != conditions.prefer_loaded && !pool.is_imported());
    });
    std::map<std::string, ServedPool> of_variant;
    for (const auto& pool : pools) {
        const SeriesResults& best = *pools.front().series.front();
        const SeriesResults& newest = *pool.series.front();
        if (!has_same_stack(newest.record, best.record) || newest.record.loaded != best.record.loaded ||
            (newest.host != best.host && !pool.is_imported())) {
            continue;
        }
        const SeriesResults* failed = open_failure(group, newest);
        of_variant.try_emplace(
            newest.record.variant,
            ServedPool{pool, staleness.reason(newest), failed != nullptr ? failed->failure : std::nullopt,
                       !staleness.is_from_this_host(newest)});
    }
    std::vector<ServedPool> served;
    for (auto& [variant, pool] : of_variant) served.push_back(std::move(pool));
    return served;
}

}  // namespace

Clock Conditions::clock_of(const DeviceIdentity& device) const {
    return device.backend == host_backend ? Clock::host : clock;
}

std::vector<Group> group_series(const std::vector<SeriesResults>& all) {
    std::map<std::pair<std::string, std::string>, Group> by_place;
    for (const auto& each : all) by_place[{each.record.codelet.name, each.record.device.id}].push_back(&each);
    std::vector<Group> groups;
    for (auto& [place, group] : by_place) groups.push_back(std::move(group));
    return groups;
}

const SeriesResults* open_failure(const Group& group, const SeriesResults& subject) {
    const SeriesRecord& record = subject.record;
    const SeriesResults* failed = nullptr;
    for (const auto* series : group) {
        if (series->host != subject.host && series->run_kind != RunKind::imported) continue;
        if (series->has_fault() && ran_same_code(series->record, record, series->failed_at)) {
            failed = series;
        } else if (failed != nullptr && passes_where_other_failed(*series, *failed)) {
            failed = nullptr;
        }
    }
    return failed;
}

std::vector<ServedPool> served_pools(const std::vector<SeriesResults>& all, const Conditions& conditions,
                                     Staleness staleness) {
    std::vector<ServedPool> served;
    for (const auto& group : group_series(all)) {
        std::ranges::move(served_of(group, conditions, staleness), std::back_inserter(served));
    }
    return served;
}

std::vector<Pool> all_pools(const std::vector<SeriesResults>& all) {
    std::vector<Pool> pools;
    for (const auto& group : group_series(all)) {
        for (const Cache cache : {Cache::warm, Cache::cold}) {
            for (const Clock clock : {Clock::host, Clock::device}) {
                std::ranges::move(pools_of(group, clock, cache), std::back_inserter(pools));
            }
        }
    }
    return pools;
}

}  // namespace perfcal
