#include "models/comparison/evidence.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/statistics.h"

namespace perfcal {
namespace {

/// What a whole run may gain or lose on the steadiest host, such as by a step or two of its clock.
constexpr double least_host_drift = 0.05;

// The same on a restless host, in deviations of one process.
constexpr double drift_of_all = 3;
constexpr double drift_of_pairs = 1.5;

/// A kernel's logarithm moves by up to this many times a yardstick's, as when its data stops fitting a cache.
constexpr double greatest_sensitivity = 3;

constexpr double same_state = 0.05;  // the most that two processes' yardsticks may differ by
constexpr size_t fewest_pairs = 4;

using PerYardstick = std::array<double, 2>;

/// Upper bounds. A yardstick's own noise flattens the slope, hence the doubling, and a slope says ever less
/// about states beyond those that it was seen in.
PerYardstick sensitivities(const HostReplicates& before, const HostReplicates& after) {
    PerYardstick bounds{greatest_sensitivity, greatest_sensitivity};
    for (const size_t k : {0, 1}) {
        const auto slope =
            common_slope({before.values, before.yardsticks[k]}, {after.values, after.yardsticks[k]});
        if (!slope) continue;
        const double beyond = std::abs(mean(after.yardsticks[k]) - mean(before.yardsticks[k])) / slope->reach;
        bounds[k] =
            std::min(bounds[k], (2 * std::abs(slope->estimate) + 3 * slope->error) * std::max(1.0, beyond));
    }
    return bounds;
}

/// After less before, for pairs of processes, the most alike first. The choice never looks at the times, so
/// it cannot favour a result.
HostReplicates differences_in_like_states(const HostReplicates& before, const HostReplicates& after) {
    std::vector<std::tuple<double, size_t, size_t>> candidates;
    for (size_t i = 0; i < before.values.size(); ++i) {
        for (size_t j = 0; j < after.values.size(); ++j) {
            const auto gap = [&](size_t k) {
                return std::abs(after.yardsticks[k][j] - before.yardsticks[k][i]);
            };
            const double distance = std::max(gap(0), gap(1));
            // A run is compared with itself to tell how steady it is, and a process is no match for itself.
            if (distance > 0 && distance <= same_state) candidates.emplace_back(distance, i, j);
        }
    }
    std::ranges::sort(candidates);
    std::vector<bool> is_taken_before(before.values.size());
    std::vector<bool> is_taken_after(after.values.size());
    HostReplicates differences;
    for (const auto& [distance, i, j] : candidates) {
        if (is_taken_before[i] || is_taken_after[j]) continue;
        is_taken_before[i] = is_taken_after[j] = true;
        differences.values.push_back(after.values[j] - before.values[i]);
        for (const size_t k : {0, 1})
            differences.yardsticks[k].push_back(after.yardsticks[k][j] - before.yardsticks[k][i]);
    }
    return differences;
}

Evidence excuse(const Shift& shift, double deviations, const PerYardstick& gaps,
                const PerYardstick& sensitivity) {
    const double drift = std::max(least_host_drift, deviations * shift.deviation);
    const auto [least, most] = std::minmax({0.0, sensitivity[0] * gaps[0], sensitivity[1] * gaps[1]});
    return {shift, shift.estimate, drift - least, drift + most};
}

}  // namespace

std::vector<Evidence> weigh(const Replicates& before, const Replicates& after, double risk) {
    const double each = risk / 3;
    const Shift trimmed = trimmed_shift(before, after, each);
    std::vector<Evidence> all{{mean_shift(before, after, each), trimmed.estimate},
                              {trimmed, trimmed.estimate}};
    if (const auto adjusted = adjusted_shift(before, after, each))
        all.push_back({*adjusted, trimmed.estimate});
    return all;
}

std::vector<Evidence> weigh_on_device(const Replicates& before, const Replicates& after, double risk) {
    std::vector<Evidence> all = weigh(before, after, risk);
    for (auto& evidence : all) evidence.excused_below = evidence.excused_above = evidence.shift.deviation;
    return all;
}

std::vector<Evidence> weigh_on_host(const HostReplicates& before, const HostReplicates& after, double risk,
                                    bool has_new_host_stack) {
    const PerYardstick sensitivity = sensitivities(before, after);
    PerYardstick gaps{};
    for (const size_t k : {0, 1}) {
        const auto& [first, second] = std::tie(before.yardsticks[k], after.yardsticks[k]);
        const bool is_steady =
            std::max(robust_deviation(first), robust_deviation(second)) < least_host_drift / 2;
        if (!has_new_host_stack || !is_steady) gaps[k] = trimmed_mean(second) - trimmed_mean(first);
    }
    std::vector all{
        excuse(trimmed_shift({before.values}, {after.values}, risk / 2), drift_of_all, gaps, sensitivity)};
    if (const auto [values, yardsticks] = differences_in_like_states(before, after);
        values.size() >= fewest_pairs) {
        all.push_back(excuse(paired_shift(values, risk / 2), drift_of_pairs,
                             {mean(yardsticks[0]), mean(yardsticks[1])}, sensitivity));
    }
    return all;
}

}  // namespace perfcal
