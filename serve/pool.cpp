#include "serve/pool.h"

#include <deque>

#include "core/text.h"

namespace perfcal {

namespace {

bool is_outdated(const Points& newer, const Points& older, const SeriesResults& oldest_of_newer) {
    const bool is_renewal = oldest_of_newer.record.role == SeriesRole::renewal;
    // Nothing shows whether an application is still the one that was learnt before.
    if (is_renewal && oldest_of_newer.run_kind == RunKind::imported) return true;
    return (is_renewal || is_as_full(newer, older)) && has_changed(newer, older);
}

/// Two runs with the same budget differ by less than a fifth in their sizes.
bool is_as_good(const Points& newer, const Points& older) {
    return is_as_full(newer, older) && 5 * newer.all.size() >= 4 * older.all.size();
}

}  // namespace

std::vector<const StoredTime*> Pool::times_of(const SeriesResults& member) const {
    std::vector<const StoredTime*> times;
    const Tuning& own = member.record.tuning;
    const bool is_retuned = own != record().tuning;
    for (const auto& time : member.times_for_model()) {
        if (is_retuned && own.at(time.sizes) != record().tuning.at(time.sizes)) continue;
        if (time.clock == clock && time.cache == cache) times.push_back(&time);
    }
    return times;
}

std::vector<const SeriesResults*> Pool::series_in_force() const {
    constexpr size_t most_runs = 32;  // more of the same would add only to the time that a fit takes
    std::vector<const SeriesResults*> kept;
    std::vector<const StoredTime*> newer;
    std::optional<Points> so_far;
    for (const auto* member : series) {
        const auto times = times_of(*member);
        if (times.empty()) continue;
        if (!kept.empty()) {
            if (!so_far) so_far = pool_visits(newer);
            const Points own = pool_visits(times);
            if (kept.size() >= most_runs && !is_imported() && is_as_good(*so_far, own)) continue;
            if (is_outdated(*so_far, own, *kept.back())) break;
        }
        kept.push_back(member);
        newer.insert(newer.end(), times.begin(), times.end());
        so_far.reset();
    }
    return kept;
}

bool Pool::displaces(const Pool& older) const {
    const Points own = points();
    const Points others = older.points();
    return is_as_good(own, others) || is_outdated(own, others, *series.back());
}

Points Pool::points() const {
    std::vector<const StoredTime*> times;
    for (const auto* member : series_in_force())
        std::ranges::copy(times_of(*member), std::back_inserter(times));
    // Power may change where times do not, so only the newest run that read it counts.
    const auto metered = std::ranges::find_if(series, [](const SeriesResults* member) {
        return std::ranges::any_of(member->times,
                                   [](const StoredTime& time) { return time.machine_state.watts > 0; });
    });
    std::deque<StoredTime> unmetered;
    for (const StoredTime*& time : times) {
        if (time->machine_state.watts <= 0 ||
            std::ranges::any_of((*metered)->times, [&](const StoredTime& own) { return &own == time; }))
            continue;
        unmetered.emplace_back(*time).machine_state.watts = 0;
        time = &unmetered.back();
    }
    return pool_visits(std::move(times));
}

ModelKey Pool::key() const {
    ModelKey key{series.front()->id, clock, cache,
                 std::ranges::max(series, {}, &SeriesResults::last_cell_id)->last_cell_id};
    if (series.front()->is_outline) return key;
    // It holds no row's id, so that it stays true in another database.
    std::string inputs;
    for (const auto* member : series_in_force())
        inputs += fmt::format("{}:{} ", member->run_uuid, times_of(*member).size());
    key.inputs = hash_text(inputs);
    return key;
}

}  // namespace perfcal
