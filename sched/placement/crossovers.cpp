#include "sched/placement/crossovers.h"

namespace perfcal {
namespace {

constexpr double least_gain = 1.03;

/// Sizes keep five significant bits, so that all are about equally well aligned.
double step_at(double size) {
    return std::max(1.0, std::exp2(std::floor(std::log2(size)) - 4));
}

double rounded(double size) {
    return std::max(1.0, std::round(size / step_at(size)) * step_at(size));
}

}  // namespace

std::vector<Reign> find_reigns(const Sizes& sizes, const Box& box,
                               const std::function<std::vector<double>(const Sizes&)>& finish_us) {
    if (sizes.empty()) return {};
    const Location asked = locate(sizes);
    double least_scale = 0;
    double greatest_scale = INFINITY;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
        least_scale = std::max(least_scale, std::min(1.0, box.low[axis] / asked[axis]));
        greatest_scale = std::min(greatest_scale, std::max(1.0, box.high[axis] / asked[axis]));
    }
    const double largest = std::ranges::max(asked);
    std::vector<Reign> reigns;
    Reign leader;
    double size = rounded(largest * least_scale);
    for (const double last = rounded(largest * greatest_scale); size <= last; size += step_at(size)) {
        Sizes scaled;
        for (size_t axis = 0; axis < sizes.size(); ++axis)
            scaled.push_back(std::llround(rounded(asked[axis] * size / largest)));
        const std::vector<double> times = finish_us(scaled);
        const auto best = static_cast<size_t>(std::ranges::min_element(times) - times.begin());
        if (leader.from.empty() || leader.device != best) leader = {scaled, best};
        if (reigns.empty() || times[reigns.back().device] > least_gain * times[best])
            reigns.push_back(leader);
    }
    return reigns;
}

}  // namespace perfcal
