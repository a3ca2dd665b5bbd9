#include "models/table/time_table.h"

namespace perfcal {
namespace {

using Exact = std::span<const int64_t>;

Reading read(const TimeTable& table, Exact exact, const Location& inside) {
    const auto* curves = std::get_if<Curves>(&table.between);
    if (curves == nullptr) return std::get_if<Grid>(&table.between)->read(exact, inside);
    return curves->read(exact.empty() ? 1 : exact[0],
                        std::min(curves->knots.back(), std::max(curves->knots.front(), volume_at(inside))));
}

/// The share of the time at `edge` that grows with one size; the rest is fixed. It shows in how the time
/// changes from there back into the box.
double growing_share(const TimeTable& table, Exact exact, const Location& edge, size_t axis) {
    const bool is_above = static_cast<double>(exact[axis]) > edge[axis];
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

/// From `edge_us` at the top of the box. That one time is noisy, so it counts for less with distance.
double time_by_parts(const TimeTable::Range& range, double edge_us, double ratio) {
    const auto at = [&, parts = range.parts](double times) {
        return parts.of_flops_us * std::pow(times, range.growth[0]) +
               parts.of_bytes_us * std::pow(times, parts.growth_of_bytes) + parts.fixed_us;
    };
    return std::max(edge_us, at(ratio) * std::pow(edge_us / at(1), 1 / ratio));
}

Reading extrapolate(const TimeTable& table, Exact exact, const Location& edge) {
    Reading reading = read(table, exact, edge);
    // Each size may be in range and their product not: large thin shapes say little of a large cube.
    double distance = std::max(0.0, std::log(volume_at(edge) / table.range.largest_volume));
    double doubt = 0;
    for (size_t axis = 0; axis < table.range.dimensions; ++axis) {
        const double ratio = static_cast<double>(exact[axis]) / edge[axis];
        if (ratio == 1) continue;
        const double growth = table.range.growth[axis];
        const double share = growing_share(table, exact, edge, axis);
        reading.time_us = ratio > 1 && table.range.parts.of_flops_us > 0
                              ? time_by_parts(table.range, reading.time_us, ratio)
                              : reading.time_us * (1 - share + share * std::pow(ratio, growth));
        distance += std::abs(std::log(ratio)) * std::max(1.0, ratio > 1 ? growth : growth * share);
        doubt += std::max(0.0, std::log(ratio)) * table.range.growth_doubt[axis];
    }
    reading.width *= std::exp(0.05 * std::sqrt(distance) + 0.12 * distance + doubt);
    return reading;
}

}  // namespace

std::optional<Energy> TimeTable::energy_of(const Estimate& estimate) const {
    if (power.knots.empty()) return std::nullopt;
    const double joules = 1e-6 * estimate.time_us * power.watts_at(estimate.time_us);
    const double width =
        std::exp(std::hypot(std::log(estimate.high_us / estimate.time_us), std::log(power.width)));
    return Energy{joules, joules / width, joules * width};
}

void TimeTable::prepare() {
    std::visit([](auto& form) { form.prepare(); }, between);
    const auto* curves = std::get_if<Curves>(&between);
    if (curves == nullptr || range.dimensions != 1) return;
    least_on_curve_ =
        static_cast<int64_t>(std::min(0x1p62, std::ceil(std::max(curves->knots.front(), range.box.low[0]))));
    greatest_on_curve_ =
        static_cast<int64_t>(std::clamp(std::min(curves->knots.back(), range.box.high[0]), 0.0, 0x1p53));
}

Estimate TimeTable::predict_anywhere(std::span<const int64_t> sizes) const {
    if (const Reading* reading = measured.may_have(sizes) ? measured.find(sizes) : nullptr)
        return estimate_of(*reading, Basis::measured);
    const Location exact = locate(sizes);
    bool is_inside = volume_at(exact) <= range.largest_volume;
    for (size_t axis = 0; axis < sizes.size(); ++axis)
        is_inside &= exact[axis] >= range.box.low[axis] && exact[axis] <= range.box.high[axis];
    if (is_inside) return estimate_of(read(*this, sizes, exact), Basis::interpolated);
    return estimate_of(extrapolate(*this, sizes, range.box.nearest_to(exact)), Basis::extrapolated);
}

}  // namespace perfcal
