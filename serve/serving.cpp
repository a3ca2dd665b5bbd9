#include "serve/serving.h"

#include <algorithm>
#include <tuple>

#include "core/backend.h"

namespace perfcal {
namespace {

bool gives_times(const SeriesResults& series, Clock clock, Cache cache) {
    return !series.failure && series.record.role != SeriesRole::spot_check && series.is_for_a_model() &&
           std::ranges::any_of(series.times,
                               [&](const auto& time) { return time.clock == clock && time.cache == cache; });
}

bool is_same_subject(const Pool& pool, const SeriesResults& series) {
    const SeriesResults& first = *pool.series.front();
    return is_same_variant(series.record, first.record) && has_same_build(series.record, first.record) &&
           series.record.loaded == first.record.loaded && (series.host == first.host || pool.is_imported());
}

/// Runs that were measured into different databases stay apart, so that their models need no new fit.
bool belongs_to(const Pool& pool, const SeriesResults& series) {
    return is_same_subject(pool, series) &&
           (series.origin == pool.series.front()->origin || pool.is_imported());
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
    return pools;
}

/// Of the pools that only their databases keep apart, leaves the one that is served.
void drop_lesser_pools(std::vector<Pool>& pools) {
    std::vector<Pool> kept;
    for (auto& older : pools) {
        const auto newer = std::ranges::find_if(kept, [&](const Pool& each) {
            return is_same_subject(each, *older.series.front()) &&
                   each.record().tuning == older.record().tuning;
        });
        if (newer == kept.end()) {
            kept.push_back(std::move(older));
        } else if (!newer->displaces(older)) {
            *newer = std::move(older);
        }
    }
    pools = std::move(kept);
}

/// Times from elsewhere do not make good what has failed here. An import's variants have other names than
/// this host's, so any wrong result counts against it.
bool has_failed_here(const Group& group, const Pool& foreign, const Staleness& staleness) {
    return std::ranges::any_of(group, [&](const SeriesResults* own) {
        if (!own->failure || !staleness.is_from_this_host(*own)) return false;
        if (!foreign.is_imported()) return own->record.variant == foreign.record().variant;
        return own->failure->outcome == Outcome::wrong_result && open_failure(group, *own) != nullptr;
    });
}

std::vector<ServedPool> sound_pools(const Group& group, const Conditions& conditions, Staleness& staleness) {
    std::vector<Pool> pools =
        pools_of(group, conditions.clock_of(group.back()->record.device), conditions.cache);
    drop_lesser_pools(pools);
    std::vector<ServedPool> sound;
    for (const auto& pool : pools) {
        const SeriesResults& newest = *pool.series.front();
        const bool is_borrowed = !staleness.is_from_this_host(newest);
        if ((is_borrowed || pool.is_imported()) && has_failed_here(group, pool, staleness)) continue;
        auto wrong = wrong_configurations(group, newest, staleness);
        if (wrong.size() == newest.record.tuning.configurations().size()) continue;
        const SeriesResults* failed = open_failure(group, newest);
        sound.push_back({pool, staleness.reason(newest), failed != nullptr ? failed->failure : std::nullopt,
                         is_borrowed, std::move(wrong)});
    }
    return sound;
}

std::vector<ServedPool> served_of(const Group& group, const Conditions& conditions, Staleness& staleness) {
    std::vector<ServedPool> pools = sound_pools(group, conditions, staleness);
    std::ranges::stable_sort(pools, {}, [&](const ServedPool& pool) {
        const SeriesResults& newest = *pool.series.front();
        return std::tuple(pool.is_borrowed, pool.is_imported(),
                          pool.is_borrowed ? staleness.distance(newest) : 0,
                          pool.is_borrowed ? -newest.typical_of : 0, !pool.stale_reason.empty(),
                          newest.record.loaded != conditions.prefer_loaded && !pool.is_imported());
    });
    std::map<std::string, ServedPool> of_variant;
    for (const auto& pool : pools) {
        const SeriesResults& best = *pools.front().series.front();
        const SeriesResults& newest = *pool.series.front();
        if (has_same_stack(newest.record, best.record) && newest.record.loaded == best.record.loaded &&
            (newest.host == best.host || pool.is_imported())) {
            of_variant.try_emplace(newest.record.variant, pool);
        }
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
