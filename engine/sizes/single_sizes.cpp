#include "engine/sizes/single_sizes.h"

#include <algorithm>
#include <cmath>

namespace perfcal::engine {
namespace {

constexpr double longest_spot_us = 5000;

constexpr double finest_power_step = 1.6;  // in time

}  // namespace

Sizes choose_spot(const Points& points, const TimeTable& table, bool has_cheap_check, double reach) {
    std::vector<Point> checked = points.all;
    std::erase_if(checked, [&](const Point& each) {
        return !has_cheap_check && each.verification != Verification::full;
    });
    if (checked.empty()) checked.push_back(points.all.front());

    const Point* best = checked.data();
    double best_score = -INFINITY;
    for (const auto& point : checked) {
        if (volume(point.sizes) > reach * volume(checked.back().sizes) || point.time_us > longest_spot_us)
            continue;
        // A narrow interval is worth a smaller size: at a cliff, no two processes agree.
        const Estimate estimate = table.predict(point.sizes);
        const double unrest = std::log(estimate.high_us / estimate.low_us) +
                              std::abs(std::log(point.time_us / estimate.time_us));
        const double score = std::log(volume(point.sizes)) - 4 * unrest - (point.doubts != 0 ? 2 : 0);
        if (score > best_score) std::tie(best, best_score) = std::pair(&point, score);
    }
    return best->sizes;
}

const Point* next_power_point(const Points& points, const std::function<bool(const Point&)>& is_affordable) {
    std::vector<double> known_us;
    for (const auto& point : points.all) {
        if (point.watts > 0) known_us.push_back(point.time_us);
    }
    const Point* best = nullptr;
    double widest = known_us.empty() ? 0 : finest_power_step;
    for (const auto& point : points.all) {
        // With none yet, the slowest: long tasks use most of the energy.
        double gap = known_us.empty() ? point.time_us : INFINITY;
        for (const double time_us : known_us)
            gap = std::min(gap, std::max(time_us / point.time_us, point.time_us / time_us));
        if (gap > widest && is_affordable(point)) std::tie(best, widest) = std::pair(&point, gap);
    }
    return best;
}

}  // namespace perfcal::engine
