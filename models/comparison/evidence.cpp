#include "models/comparison/evidence.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/statistics.h"

namespace perfcal {
namespace {

/// What a whole run may gain or lose on the steadiest host, such as by a step of its clock.
constexpr double least_drift = 0.04;

/// A kernel loses up to this many times what the yardstick does to another tenant of its core.
constexpr double greatest_sensitivity = 1.5;

constexpr double state_width = 0.12;  // of the yardstick's logarithm
constexpr size_t fewest_in_state = 4;

using Sides = std::array<Replicates, 2>;

Sides in_state(const Sides& all, double lowest) {
    Sides chosen;
    for (const size_t side : {0, 1}) {
        const auto& [values, yardsticks] = all[side];
        for (size_t i = 0; i < values.size(); ++i) {
            if (yardsticks[i] < lowest || yardsticks[i] > lowest + state_width) continue;
            chosen[side].values.push_back(values[i]);
            chosen[side].companions.push_back(yardsticks[i]);
        }
    }
    return chosen;
}

size_t smaller_count(const Sides& sides) {
    return std::min(sides[0].values.size(), sides[1].values.size());
}

/// All; those in the quietest state that both sides met; and those in the commonest. The choice never looks
/// at the times, so it cannot favour a result.
std::vector<Sides> selections(const Sides& all) {
    std::vector<double> starts = all[0].companions;
    starts.insert(starts.end(), all[1].companions.begin(), all[1].companions.end());
    std::ranges::sort(starts);
    std::vector<Sides> found{all};
    if (starts.back() - starts.front() <= state_width) return found;
    for (const double lowest : starts) {
        Sides state = in_state(all, lowest);
        const size_t to_beat = found.size() == 1 ? fewest_in_state - 1 : smaller_count(found.back());
        if (smaller_count(state) <= to_beat) continue;
        found.resize(std::min<size_t>(found.size(), 2));
        found.push_back(std::move(state));
    }
    return found;
}

/// An upper bound. The yardstick's own noise flattens the slope, hence the doubling.
double sensitivity(const Sides& sides) {
    const auto slope = common_slope(sides[0], sides[1]);
    return slope ? std::min(greatest_sensitivity, 2 * std::abs(slope->estimate) + 3 * slope->error)
                 : greatest_sensitivity;
}

}  // namespace

std::vector<Evidence> weigh(const Replicates& before, const Replicates& after, double risk) {
    const std::vector<Shift> shifts = estimate_shift(before, after, risk);
    std::vector<Evidence> all;
    for (const auto& shift : shifts) all.push_back({shift, shifts[1].estimate});
    return all;
}

std::vector<Evidence> weigh_on_host(const Replicates& before, const Replicates& after, double risk,
                                    bool has_new_host_stack) {
    const bool is_steady =
        std::max(robust_deviation(before.companions), robust_deviation(after.companions)) < least_drift;
    const double share = has_new_host_stack && is_steady ? 0 : sensitivity({before, after});
    const std::vector<Sides> chosen = selections({before, after});
    std::vector<Evidence> all;
    for (const auto& [first, second] : chosen) {
        const auto [least_gap, most_gap] =
            std::minmax({0.0, mean(second.companions) - mean(first.companions),
                         median(second.companions) - median(first.companions)});
        for (auto& evidence : weigh(first, second, risk / static_cast<double>(chosen.size()))) {
            // A run's luck is taken to be as great as one process's.
            const double drift = std::max(least_drift, evidence.shift.deviation);
            evidence.excused_below = drift - share * least_gap;
            evidence.excused_above = drift + share * most_gap;
            all.push_back(evidence);
        }
    }
    return all;
}

}  // namespace perfcal
