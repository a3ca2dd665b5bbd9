#include "models/table/time_table.h"

namespace perfcal {
namespace {

constexpr double least_time_us = 1e-9;
constexpr double greatest_time_us = 1e200;
constexpr double greatest_width = 1e6;

Reading read(const TimeTable& table, const Location& exact, const Location& inside) {
    return std::visit([&](const auto& form) { return form.read(exact, inside); }, table.between);
}

/// The share of the time at `edge` that grows with one size; the rest is fixed. It shows in how the time
/// changes from there back into the box.
double growing_share(const TimeTable& table, const Location& exact, const Location& edge, size_t axis) {
    const bool is_above = exact[axis] > edge[axis];
    const double at_edge = read(table, exact, edge).time_us;
    double share = is_above ? 0 : 1;
    // Two looks, as one may cross a step. A step says that nothing, or everything, grows.
    for (const double step : {1.4, 2.0}) {
        Location inward = edge;
        inward[axis] *= is_above ? 1 / step : step;
        inward = table.range.box.nearest_to(inward);
        const double work = std::pow(inward[axis] / edge[axis], table.range.growth[axis]);
        if (std::abs(work - 1) < 0.1) return is_above ? 1 : 0.5;
        const double seen = (read(table, exact, inward).time_us / at_edge - 1) / (work - 1);
        share = is_above ? std::max(share, seen) : std::min(share, seen);
    }
    return is_above ? std::clamp(share, 0.05, 1.0) : std::clamp(share, 0.0, 0.999);
}

Reading extrapolate(const TimeTable& table, const Location& exact, const Location& edge) {
    Reading reading = read(table, exact, edge);
    // Each size may be in range and their product not: large thin shapes say little of a large cube.
    double distance = std::max(0.0, std::log(volume_at(edge) / table.range.largest_volume));
    double doubt = 0;
    for (size_t axis = 0; axis < table.range.dimensions; ++axis) {
        if (exact[axis] == edge[axis]) continue;
        const double ratio = exact[axis] / edge[axis];
        const double growth = table.range.growth[axis];
        const double share = growing_share(table, exact, edge, axis);
        reading.time_us *= 1 - share + share * std::pow(ratio, growth);
        distance += std::abs(std::log(ratio)) * std::max(1.0, ratio > 1 ? growth : growth * share);
        doubt += std::max(0.0, std::log(ratio)) * table.range.growth_doubt[axis];
    }
    reading.width *= std::exp(0.05 * std::sqrt(distance) + 0.12 * distance + doubt);
    return reading;
}

/// Written so that NaN, from a table that was tampered with, is bounded too.
double bounded(double value, double least, double greatest) {
    return std::min(greatest, std::max(least, value));
}

Estimate estimate_of(const Reading& reading, Basis basis) {
    const double time_us = bounded(reading.time_us, least_time_us, greatest_time_us);
    const double width = bounded(reading.width, 1, greatest_width);
    return {time_us, time_us / width, time_us * width, basis};
}

}  // namespace

Estimate TimeTable::predict(std::span<const int64_t> sizes) const {
    if (const Reading* reading = measured.find(sizes)) return estimate_of(*reading, Basis::measured);
    const Location exact = locate(sizes);
    const Location inside = range.box.nearest_to(exact);
    if (inside != exact || volume_at(exact) > range.largest_volume) {
        return estimate_of(extrapolate(*this, exact, inside), Basis::extrapolated);
    }
    return estimate_of(read(*this, exact, inside), Basis::interpolated);
}

}  // namespace perfcal
