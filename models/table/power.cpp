#include "models/table/power.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"

namespace perfcal {
namespace {

constexpr double same_time = 1.1;
constexpr double least_width = 1.05;  // what NVIDIA claims for its sensors
constexpr double unknown_width = 1.5;

double between(const PowerCurve::Reading& low, const PowerCurve::Reading& high, double time_us) {
    return std::lerp(low.watts, high.watts,
                     std::log(time_us / low.time_us) / std::log(high.time_us / low.time_us));
}

}  // namespace

PowerCurve PowerCurve::through(std::vector<Reading> readings) {
    std::ranges::sort(readings, {}, &Reading::time_us);
    PowerCurve curve;
    for (auto first = readings.begin(); first != readings.end();) {
        const double time_us = first->time_us;
        std::vector<double> watts;
        for (; first != readings.end() && first->time_us <= same_time * time_us; ++first)
            watts.push_back(first->watts);
        curve.knots.push_back({time_us, median(watts)});
    }
    // Each knot, as its neighbours would predict it. That spans two gaps, and so errs on the wide side.
    const auto& knots = curve.knots;
    double squares = 0;
    for (size_t i = 2; i < knots.size(); ++i)
        squares +=
            std::pow(std::log(between(knots[i - 2], knots[i], knots[i - 1].time_us) / knots[i - 1].watts), 2);
    curve.width =
        knots.size() < 3
            ? unknown_width
            : std::max(least_width,
                       std::exp(1.645 * std::sqrt(squares / static_cast<double>(knots.size() - 2))));
    return curve;
}

double PowerCurve::watts_at(double time_us) const {
    const auto above = std::ranges::upper_bound(knots, time_us, {}, &Reading::time_us);
    if (above == knots.begin()) return above->watts;
    return above == knots.end() ? knots.back().watts : between(*(above - 1), *above, time_us);
}

bool PowerCurve::is_sound() const {
    double last_us = 0;
    for (const auto& [time_us, watts] : knots) {
        if (!(time_us > last_us && watts > 0 && std::isfinite(time_us * watts))) return false;
        last_us = time_us;
    }
    return width >= 1 && std::isfinite(width);
}

}  // namespace perfcal
