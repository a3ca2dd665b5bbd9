#include "sched/placement/crossovers.h"

namespace perfcal {
namespace {

constexpr double least_gain = 1.03;

double step_at(double size) {
    return std::max(1.0, std::exp2(std::floor(std::log2(size)) - 4));
}

}  // namespace

double well_aligned(double size) {
    return std::max(1.0, std::round(size / step_at(size)) * step_at(size));
}

std::vector<Sizes> scale_through(const Sizes& sizes, const Box& box) {
    if (sizes.empty()) return {};
    const Location asked = locate(sizes);
    double least_scale = 0;
    double greatest_scale = INFINITY;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
        least_scale = std::max(least_scale, std::min(1.0, box.low[axis] / asked[axis]));
        greatest_scale = std::min(greatest_scale, std::max(1.0, box.high[axis] / asked[axis]));
    }
    const double largest = std::ranges::max(asked);
    std::vector<Sizes> path;
    double size = well_aligned(largest * least_scale);
    for (const double last = well_aligned(largest * greatest_scale); size <= last; size += step_at(size)) {
        Sizes& scaled = path.emplace_back();
        for (size_t axis = 0; axis < sizes.size(); ++axis)
            scaled.push_back(std::llround(well_aligned(asked[axis] * size / largest)));
    }
    return path;
}

std::vector<FastestRange> find_fastest_ranges(
    const std::vector<Sizes>& path, const std::function<std::vector<double>(const Sizes&)>& finish_us,
    const std::function<bool(const Sizes&, size_t winner, size_t loser)>& is_clear) {
    std::vector<FastestRange> fastest_ranges;
    FastestRange leader;
    for (const auto& sizes : path) {
        const std::vector<double> times = finish_us(sizes);
        const auto best = static_cast<size_t>(std::ranges::min_element(times) - times.begin());
        if (std::isinf(times[best])) continue;
        if (leader.from.empty() || leader.device != best) leader = {sizes, best};
        if (fastest_ranges.empty() || (times[fastest_ranges.back().device] > least_gain * times[best] &&
                                       (!is_clear || is_clear(sizes, best, fastest_ranges.back().device))))
            fastest_ranges.push_back(leader);
    }
    return fastest_ranges;
}

}  // namespace perfcal
