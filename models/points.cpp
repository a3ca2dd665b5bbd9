#include "models/points.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "core/statistics.h"
#include "models/families/history.h"
#include "models/families/polynomial.h"

namespace perfcal {
namespace {

bool comes_before(const Sizes& a, const Sizes& b) {
    return std::forward_as_tuple(volume(a), a) < std::forward_as_tuple(volume(b), b);
}

/// Adds how far the visits lie from each other to `disagreements`.
Point pool(std::span<const StoredTime* const> visits, std::vector<double>& disagreements) {
    Point point{visits.front()->sizes};
    const bool has_clean =
        std::ranges::any_of(visits, [](const auto* visit) { return visit->summary.doubts == 0; });
    point.verification = std::ranges::max(visits, {}, &StoredTime::verification)->verification;

    std::vector<double> medians;
    std::vector<double> widths;
    std::vector<double> watts;
    for (const auto* visit : visits) {
        if (visit->machine_state.watts > 0) watts.push_back(visit->machine_state.watts);
        if (visit->summary.doubts != 0 && has_clean) continue;
        point.doubts |= visit->summary.doubts;
        medians.push_back(visit->summary.median_us);
        widths.push_back(std::log(visit->summary.high_us / visit->summary.low_us) / 2);
    }
    point.time_us = typical_time(medians);
    point.spread = median(widths);
    point.watts = watts.empty() ? 0 : median(watts);
    point.visits = static_cast<int>(medians.size());
    // Two visits differ by 1.4 times what one of many differs from their median.
    if (medians.size() == 2) disagreements.push_back(std::abs(std::log(medians[0] / medians[1])));
    if (medians.size() > 2) {
        for (const double each : medians)
            disagreements.push_back(1.4 * std::abs(std::log(each / point.time_us)));
    }
    return point;
}

/// In log time, by volume: at the sizes that both have or, if those are too few, wherever `older` reaches.
std::vector<double> changes_between(const Points& older, const Points& newer) {
    std::vector<double> changes;
    for (const auto& point : newer.all) {
        const auto same = std::ranges::lower_bound(older.all, point.sizes, comes_before, &Point::sizes);
        if (same != older.all.end() && same->sizes == point.sizes && point.doubts == 0) {
            changes.push_back(std::log(point.time_us / same->time_us));
        }
    }
    const bool is_enough = changes.size() >= std::max<size_t>(3, std::min<size_t>(8, newer.all.size() / 4));
    if (is_enough || older.all.size() < 8) return changes;

    const Observations before = older.observations().thinned(500);
    const Box box = before.box();
    const History joined(before);
    const Polynomial trend(before);
    changes.clear();
    for (const auto& [at, log_time] : newer.observations().all) {
        if (box.nearest_to(at) != at) continue;
        changes.push_back(log_time - (before.dimensions == 1 ? joined.log_time(at) : trend.log_time(at)));
    }
    return changes;
}

}  // namespace

uint8_t Points::doubts() const {
    const auto count = [&](int tags) {
        return std::ranges::count_if(all, [&](const Point& each) { return (each.doubts & tags) != 0; });
    };
    const auto doubted = count(UINT8_MAX);
    if (10 * doubted <= std::ssize(all)) return 0;
    int common = 0;
    for (int tag = 1; tag <= UINT8_MAX; tag *= 2) common |= 5 * count(tag) >= doubted ? tag : 0;
    return static_cast<uint8_t>(common);
}

Observations Points::observations() const {
    Observations result{all.front().sizes.size()};
    for (const auto& point : all) result.all.push_back({locate(point.sizes), std::log(point.time_us)});
    return result;
}

Points pool_visits(std::vector<const StoredTime*> times) {
    std::ranges::stable_sort(times, comes_before, &StoredTime::sizes);
    Points points;
    std::vector<double> disagreements;
    for (auto first = times.begin(); first != times.end();) {
        const auto last = std::find_if(first, times.end(),
                                       [&](const auto* each) { return each->sizes != (*first)->sizes; });
        points.all.push_back(pool({first, last}, disagreements));
        first = last;
    }
    if (!disagreements.empty()) points.disagreement = quantile(disagreements, 0.9);
    return points;
}

Points pool_visits(const std::vector<StoredTime>& times) {
    std::vector<const StoredTime*> pointers;
    for (const auto& time : times) pointers.push_back(&time);
    return pool_visits(std::move(pointers));
}

bool is_as_full(const Points& newer, const Points& older) {
    return 4 * volume(newer.all.back().sizes) >= volume(older.all.back().sizes) &&
           2 * newer.all.size() >= std::min<size_t>(older.all.size(), 64);
}

bool has_changed(const Points& newer, const Points& older) {
    constexpr double least_change = 0.1;  // less than this, processes differ by on a shared machine
    const std::vector<double> changes = changes_between(older, newer);
    if (changes.empty()) return false;
    // A change in bandwidth shows only at the large sizes.
    const auto count = std::ssize(changes);
    const std::vector large(changes.end() - std::min(count, std::max<ptrdiff_t>(3, count / 8)),
                            changes.end());
    return std::max(std::abs(median(changes)), std::abs(median(large))) > least_change;
}

}  // namespace perfcal
