#include "models/comparison/evidence.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include "core/backend.h"
#include "core/probe.h"
#include "core/statistics.h"
#include "core/transfer.h"
#include "core/units.h"

namespace perfcal {
namespace {

/// What a whole run may gain or lose on the steadiest host, such as by a step or two of its clock.
constexpr double least_host_drift = 0.05;

// The same on a restless host, in deviations of one process.
constexpr double drift_of_all = 3;
constexpr double drift_of_pairs = 1.5;

/// A kernel's logarithm moves by up to this many times a control loop's, as when its data stops fitting a
/// cache.
constexpr double greatest_sensitivity = 3;

constexpr double same_state = 0.05;  // the most that two processes' control loops may differ by
constexpr size_t fewest_pairs = 4;

/// Other users of a core's ports or of the host's caches can multiply a time by up to this.
constexpr double most_from_sharing = 3;

/// Half of a large slowdown, and more than a few steps of a core's clock.
constexpr double least_gain_of_fastest = 0.2;

/// A process that took this many times the median was stalled, which says nothing of the cell's noise.
constexpr double least_stall = 10;

/// Programs that take turns on one core; a machine with more is hardly usable.
constexpr double most_passes_on_a_core = 10;

// One thread fills a smaller source, and a larger one is mostly in memory.
constexpr int64_t least_cached_bytes = 512 * kib;
constexpr int64_t most_cached_bytes = 32 * mib;

/// Pinned copies differ by less from one process to the next, unless something disturbs them.
constexpr double steady_deviation = 0.05;

using PerControlLoop = std::array<double, 2>;

/// Upper bounds. A control loop's own noise flattens the slope, hence the doubling, and a slope says ever
/// less about states beyond those that it was seen in.
PerControlLoop sensitivities(const HostReplicates& before, const HostReplicates& after) {
    PerControlLoop bounds{greatest_sensitivity, greatest_sensitivity};
    for (const size_t k : {0, 1}) {
        const auto slope =
            common_slope({before.values, before.control_loops[k]}, {after.values, after.control_loops[k]});
        if (!slope) continue;
        const double beyond =
            std::abs(mean(after.control_loops[k]) - mean(before.control_loops[k])) / slope->reach;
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
                return std::abs(after.control_loops[k][j] - before.control_loops[k][i]);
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
            differences.control_loops[k].push_back(after.control_loops[k][j] - before.control_loops[k][i]);
    }
    return differences;
}

Evidence excuse(const Shift& shift, double deviations, const PerControlLoop& gaps,
                const PerControlLoop& sensitivity) {
    const double drift = std::max(least_host_drift, deviations * shift.deviation);
    const auto [least, most] = std::minmax({0.0, sensitivity[0] * gaps[0], sensitivity[1] * gaps[1]});
    return {shift, shift.estimate, drift - least, drift + most};
}

/// The shift that is left when each time is adjusted for its own process's control loops.
std::optional<Evidence> adjust_for_control_loops(const HostReplicates& before, const HostReplicates& after,
                                                 double risk, const PerControlLoop& gaps,
                                                 const PerControlLoop& sensitivity) {
    const auto with_covariates = [](const HostReplicates& side) {
        Replicates replicates{side.values};
        std::ranges::transform(side.control_loops[0], side.control_loops[1],
                               std::back_inserter(replicates.covariates), std::plus{});
        return replicates;
    };
    const auto shift = adjusted_shift(with_covariates(before), with_covariates(after), risk);
    if (!shift) return std::nullopt;
    // The slope has taken up half of the bound, and may be off by the rest in either direction.
    const double left = std::max(sensitivity[0] * std::abs(gaps[0]), sensitivity[1] * std::abs(gaps[1])) / 2;
    const double excused = std::max(least_host_drift, drift_of_pairs * shift->deviation) + left;
    return Evidence{*shift, trimmed_mean(after.values) - trimmed_mean(before.values), excused, excused};
}

/// 0 unless the device reads pinned memory.
int64_t pinned_source_bytes(const SeriesRecord& record, const Sizes& sizes) {
    const std::string& name = record.codelet.name;
    if (name == name_of(ProbeKind::pitched_copy) && record.variant == name_of(CopyDirection::h2d))
        return sizes.at(0) * kib;
    const bool is_upload = name == name_of(TransferKind::h2d_pinned) ||
                           name == name_of(TransferKind::duplex) || name == name_of(ProbeKind::async_copies);
    return is_upload ? sizes.at(0) : 0;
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
    const PerControlLoop sensitivity = sensitivities(before, after);
    PerControlLoop gaps{};
    for (const size_t k : {0, 1}) {
        const auto& [first, second] = std::tie(before.control_loops[k], after.control_loops[k]);
        const bool is_steady =
            std::max(robust_deviation(first), robust_deviation(second)) < least_host_drift / 2;
        if (!has_new_host_stack || !is_steady) gaps[k] = trimmed_mean(second) - trimmed_mean(first);
    }
    std::vector all{
        excuse(trimmed_shift({before.values}, {after.values}, risk / 3), drift_of_all, gaps, sensitivity)};
    if (const auto [values, control_loops] = differences_in_like_states(before, after);
        values.size() >= fewest_pairs) {
        all.push_back(excuse(paired_shift(values, risk / 3), drift_of_pairs,
                             {mean(control_loops[0]), mean(control_loops[1])}, sensitivity));
    }
    if (const auto adjusted = adjust_for_control_loops(before, after, risk / 3, gaps, sensitivity))
        all.push_back(*adjusted);
    return all;
}

bool exceeds_scatter(std::vector<double> before, std::vector<double> after) {
    std::erase_if(before,
                  [stall = median(before) + std::log(least_stall)](double each) { return each > stall; });
    std::ranges::sort(before);
    std::ranges::sort(after);
    // Without the outer tenths, or many processes would always overlap.
    const double slowest_before = before[before.size() - 1 - before.size() / 10];
    const double fastest_after = after[after.size() / 10];
    // Disturbances only add time, so code that is much slower has no process near the old times.
    return (fastest_after > slowest_before && fastest_after > median(before) + least_gain_of_fastest) ||
           median(after) > slowest_before + std::log(most_from_sharing);
}

double most_added_by_load(const DeviceIdentity& device) {
    // Threads that wait for each other lose a time slice at every barrier, and a GPU's launch waits for one.
    const bool is_one_thread = device.backend == host_backend && value_of(device.hardware, "cores") == "1";
    return is_one_thread ? std::log(most_passes_on_a_core) : INFINITY;
}

bool is_explained_by_host_caches(const SeriesRecord& record, const Sizes& sizes,
                                 const std::vector<double>& before, const std::vector<double>& after) {
    const int64_t bytes = pinned_source_bytes(record, sizes);
    return !record.build && record.device.resource != host_resource && bytes >= least_cached_bytes &&
           bytes <= most_cached_bytes && median(after) - median(before) < std::log(most_from_sharing) &&
           robust_deviation(before) < steady_deviation && robust_deviation(after) > steady_deviation;
}

}  // namespace perfcal
