#include "models/families/cliffs.h"
#include "models/families/history.h"
#include "models/families/least_squares.h"
#include "models/families/polynomial.h"
#include "models/fitting/work.h"

namespace perfcal {
namespace {

constexpr double greatest_growth = 6;
constexpr double least_slope = 0.3;  // of a time that has begun to grow

/// The exponent of one size in a quantity, at the top of the box; 0 if it is unknown there.
template <class Quantity>
double exponent_in(const Observations& observations, size_t axis, const Quantity& quantity) {
    const Box box = observations.box();
    Sizes sizes;
    for (size_t each = 0; each < observations.dimensions; ++each)
        sizes.push_back(static_cast<int64_t>(box.high[each]));
    const double at_top = quantity(sizes);
    sizes[axis] *= 16;
    return at_top > 0 && quantity(sizes) > 0 ? std::log(quantity(sizes) / at_top) / std::log(16.0) : 0;
}

double measured_growth(const Observations& observations, size_t axis, double law_exponent) {
    if (observations.dimensions > 1) {
        const Polynomial trend(observations);
        const auto time = [&](const Sizes& sizes) { return sum_at(trend.terms(), locate(sizes)); };
        return std::max(1.0, std::round(exponent_in(observations, axis, time)));
    }
    // A law is believed even if its exponent is no whole number.
    const bool has_law = law_exponent > least_slope && slope_at_top(observations) > least_slope;
    return has_law ? law_exponent : leading_power(observations);
}

/// A guessed exponent is in doubt as far as the slopes of the last octaves have not settled on it.
double doubt_about(double growth, const Observations& observations) {
    if (observations.dimensions > 1) return 0;
    const History history(observations);
    const double top = observations.all.back().at[0];
    const auto slope_below = [&](double size) {
        return (history.log_time({size, 1, 1, 1}) - history.log_time({size / 2, 1, 1, 1})) / std::log(2.0);
    };
    const double unsettled =
        (std::abs(slope_below(top) - growth) + std::abs(slope_below(top / 2) - growth)) / 2;
    return 0.5 * std::clamp(unsettled - 0.1, 0.0, 1.0);
}

/// From the top three octaves, read at even steps: most observations are small, and the largest tell most.
TimeTable::Range::Parts parts_of(const Observations& observations, double of_flops, double of_bytes) {
    constexpr int steps = 32;
    constexpr double least_of_flops = 0.05;  // a launch may still hide them, but they will prevail
    const History history(observations);
    const double top = observations.all.back().at[0];
    Observations read{1};
    std::vector<std::vector<double>> columns(3);
    for (int step = steps / 8; step <= steps; ++step) {
        const double share = static_cast<double>(step) / steps;
        const Location at{share * top, 1, 1, 1};
        read.all.push_back({at, history.log_time(at)});
        columns[0].push_back(std::pow(share, of_flops));
        columns[1].push_back(std::pow(share, of_bytes));
        columns[2].push_back(1);
    }
    const std::vector<double> us = fit_combination(columns, read).coefficients;
    return {std::max(us[0], least_of_flops * (us[1] + us[2])), us[1], us[2], of_bytes};
}

}  // namespace

TimeTable::Range range_of(const Work& work, const Observations& observations, double law_exponent) {
    TimeTable::Range range{observations.dimensions, observations.box(),
                           volume_at(observations.all.back().at)};
    for (size_t axis = 0; axis < range.dimensions; ++axis) {
        const double of_flops = exponent_in(observations, axis, work.flops);
        const double of_bytes = exponent_in(observations, axis, work.bytes);
        // Bytes alone are only a lower bound on the work.
        const double growth =
            std::max(of_bytes, of_flops > 0 ? of_flops : measured_growth(observations, axis, law_exponent));
        range.growth[axis] = std::min(growth, greatest_growth);
        if (range.dimensions == 1 && of_bytes > 0 && range.growth[0] > of_bytes + 0.5 && of_flops > 0 &&
            range.box.octaves(0) >= 3)
            range.parts = parts_of(observations, range.growth[0], of_bytes);
        if (of_flops == 0 && growth > of_bytes) range.growth_doubt[axis] = doubt_about(growth, observations);
    }
    return range;
}

}  // namespace perfcal
