#include "models/families/cliffs.h"

#include <bit>

#include "core/statistics.h"
#include "models/families/history.h"

namespace perfcal {
namespace {

// In log time. Alignment alone often moves a time by less than the first, and hardly ever by the second.
constexpr double least_jump = 0.25;
constexpr double sure_jump = 0.7;

constexpr double least_jump_over_roughness = 8;

/// The nearest pair across the gap after `below` whose sizes are aligned alike; if none is near, its own
/// ends.
std::pair<size_t, size_t> like_pair_across(const std::vector<Observation>& all, size_t below) {
    const auto alignment = [&](size_t i) {
        return std::countr_zero(static_cast<uint64_t>(all[i].at[0]) | 8);
    };
    for (size_t span = 1; span <= 6; ++span) {
        for (size_t back = 0; back < span && back <= below; ++back) {
            const size_t from = below - back;
            if (from + span < all.size() && alignment(from) == alignment(from + span))
                return {from, from + span};
        }
    }
    return {below, below + 1};
}

/// How far the points on either side of the gap after `below` typically lie from the line between their
/// neighbours on that side.
double roughness_around(const std::vector<Observation>& all, size_t below) {
    constexpr size_t reach = 5;
    double sum = 0;
    double count = 0;
    for (size_t i = std::max(below, reach + 1) - reach; i <= below + 1 + reach && i + 1 < all.size(); ++i) {
        if (i == below || i == below + 1) continue;
        const double share =
            std::log(all[i].at[0] / all[i - 1].at[0]) / std::log(all[i + 1].at[0] / all[i - 1].at[0]);
        sum += std::abs(all[i].log_time - std::lerp(all[i - 1].log_time, all[i + 1].log_time, share));
        ++count;
    }
    return sum / std::max(count, 1.0);
}

}  // namespace

double slope_at_top(const Observations& observations) {
    const History history(observations);
    const double top = observations.all.back().log_volume();
    // Far enough down to cover a few observations, and three octaves of each size.
    const double sixth =
        observations.all[observations.size() - std::min<size_t>(observations.size(), 6)].log_volume();
    const double wanted = std::max(top - sixth, std::log(8.0) * static_cast<double>(observations.dimensions));
    const double step = std::min(wanted, top - observations.all.front().log_volume()) / 5;
    if (step < 1e-3) return 1;
    const auto log_time = [&](int steps) {
        return history.log_time({std::exp(top - steps * step), 1, 1, 1});
    };
    std::vector<double> slopes(5);
    for (int i = 0; i < 5; ++i) slopes[static_cast<size_t>(i)] = (log_time(i) - log_time(i + 1)) / step;
    return median(slopes);
}

double leading_power(const Observations& observations) {
    // A fixed cost keeps the slope below the power for a long way, and a cache lifts it only briefly.
    return std::clamp(std::ceil(slope_at_top(observations) - 0.3), 1.0,
                      observations.dimensions == 1 ? 4.0 : 2.0);
}

std::vector<Cliff> find_cliffs(const Observations& observations) {
    if (observations.dimensions != 1 || observations.size() < 4) return {};
    const auto& all = observations.all;
    const double power = std::max(leading_power(observations), slope_at_top(observations));
    const auto excess = [&](size_t from, size_t to) {
        const double rise = all[to].log_time - all[from].log_time;
        return rise - std::clamp(rise, 0.0, power * std::log(all[to].at[0] / all[from].at[0]));
    };
    std::vector<Cliff> cliffs;
    for (size_t above = 1; above < all.size(); ++above) {
        const size_t below = above - 1;
        const double jump = excess(below, above);
        if (std::abs(jump) < least_jump) continue;
        const auto [from, to] = like_pair_across(all, below);
        const bool stands_out = excess(from, to) / jump > 0.4 &&
                                std::abs(jump) > least_jump_over_roughness * roughness_around(all, below);
        if (std::abs(jump) < sure_jump && !stands_out) continue;
        // It lasts if the time does not come back, on either side, at the next sizes.
        bool lasts = true;
        for (size_t step = 1; step <= 2; ++step) {
            if (below >= step && excess(below - step, below) / jump < -0.4) lasts = false;
            if (above + step < all.size() && excess(above, above + step) / jump < -0.4) lasts = false;
        }
        if (lasts) cliffs.push_back({all[below].at[0], all[above].at[0], jump});
    }
    return cliffs;
}

}  // namespace perfcal
