#include "models/validation.h"

#include <boost/math/distributions/binomial.hpp>
#include <set>

#include "core/statistics.h"
#include "models/fitting/fit.h"
#include "models/planning/size_grid.h"

namespace perfcal {
namespace {

constexpr double chance_of_a_miss = 0.05;  // on one side of a 90% interval
constexpr int most_rounds = 200;
constexpr int most_anchors = 7;

Drift side_missed(const Check& check) {
    // Every visit must miss: one that was disturbed is no drift.
    const auto [least, greatest] = std::ranges::minmax(check.times_us);
    const Estimate& predicted = check.predicted;
    if (least > std::max(predicted.high_us, predicted.time_us * least_drift)) return Drift::slower;
    return greatest < std::min(predicted.low_us, predicted.time_us / least_drift) ? Drift::faster
                                                                                  : Drift::none;
}

double chance_of_at_least(size_t misses, size_t count) {
    const boost::math::binomial by_chance(static_cast<double>(count), chance_of_a_miss);
    return misses == 0 ? 1 : cdf(complement(by_chance, static_cast<double>(misses - 1)));
}

}  // namespace

std::vector<Sizes> fresh_sizes(const TimeTable& table, const std::vector<SizeRange>& ranges, int count,
                               std::mt19937_64& random) {
    const Box& box = table.range.box;
    std::set<Sizes> found;
    std::uniform_real_distribution<double> share;
    for (int draw = 0; draw < most_rounds * count && std::ssize(found) < count; ++draw) {
        Sizes sizes;
        for (const auto& range : ranges) {
            // A single size takes one draw from each stretch of its range, so that none goes untested.
            const double position =
                ranges.size() == 1 ? (draw % count + share(random)) / count : share(random);
            sizes.push_back(nearest_allowed(
                range, box.low[sizes.size()] * std::exp2(position * box.octaves(sizes.size()))));
        }
        if (table.predict(sizes).basis == Basis::interpolated) found.insert(sizes);
    }
    return {found.begin(), found.end()};
}

std::vector<Sizes> anchor_sizes(const TimeTable& table) {
    std::vector<Sizes> seen;
    const auto count = static_cast<ptrdiff_t>(table.range.dimensions);
    const std::vector<int64_t>& all = table.measured.all_sizes();
    for (auto first = all.begin(); first != all.end(); first += count)
        seen.emplace_back(first, first + count);
    if (seen.empty()) return {};

    const auto log_volume = [](const Sizes& sizes) { return std::log(volume(sizes)); };
    const auto [least, greatest] = std::ranges::minmax(seen, {}, log_volume);
    std::set<Sizes> anchors;
    for (int step = 0; step < most_anchors; ++step) {
        const double wanted = std::lerp(log_volume(least), log_volume(greatest), (step + 0.5) / most_anchors);
        anchors.insert(std::ranges::min(
            seen, {}, [&](const Sizes& each) { return std::abs(log_volume(each) - wanted); }));
    }
    return {anchors.begin(), anchors.end()};
}

Score score(const std::vector<Check>& checks) {
    std::vector<double> errors;
    double inside = 0;
    for (const auto& [sizes, predicted, times_us] : checks) {
        errors.push_back(std::log(times_us[0] / predicted.time_us));
        inside += predicted.low_us <= times_us[0] && times_us[0] <= predicted.high_us ? 1 : 0;
    }
    return {accuracy_of(errors), inside / static_cast<double>(checks.size()), std::expm1(median(errors))};
}

Drift drift_of(const std::vector<Check>& checks, const std::vector<Check>& anchors, size_t models) {
    const auto side_confirmed = [&](const Check& check) {
        const auto distance = [&](const Check& anchor) {
            return std::abs(std::log(volume(anchor.sizes) / volume(check.sizes)));
        };
        const Drift side = side_missed(check);
        return anchors.empty() || side_missed(*std::ranges::min_element(anchors, {}, distance)) == side
                   ? side
                   : Drift::none;
    };
    const auto slower = static_cast<size_t>(std::ranges::count(checks, Drift::slower, side_confirmed));
    const auto faster = static_cast<size_t>(std::ranges::count(checks, Drift::faster, side_confirmed));
    const double false_alarms = std::min(1e-3, 1e-2 / static_cast<double>(models));
    if (chance_of_at_least(std::max(slower, faster), checks.size()) > false_alarms) return Drift::none;
    return slower >= faster ? Drift::slower : Drift::faster;
}

}  // namespace perfcal
