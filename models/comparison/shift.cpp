#include "models/comparison/shift.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "core/statistics.h"

namespace perfcal {
namespace {

/// Clocks tick, so a few processes may agree exactly by chance.
constexpr double least_deviation = 0.002;

struct Centre {
    double value = 0;
    double variance = 0;  ///< of `value`
    double freedom = 0;
};

double sum_of_products(const std::vector<double>& a, const std::vector<double>& b) {
    const double mean_a = mean(a);
    const double mean_b = mean(b);
    double sum = 0;
    for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
    return sum;
}

/// The mean without `cut` values at each end, and Yuen's variance for it.
Centre centre_of(std::vector<double> values, size_t cut = 0) {
    std::ranges::sort(values);
    const std::vector<double> kept(values.begin() + static_cast<ptrdiff_t>(cut),
                                   values.end() - static_cast<ptrdiff_t>(cut));
    for (double& value : values) value = std::clamp(value, kept.front(), kept.back());
    const auto count = static_cast<double>(kept.size());
    const double variance = sum_of_products(values, values) / (count - 1);
    return {mean(kept), std::max(variance, least_deviation * least_deviation) / count, count - 1};
}

Centre trimmed_centre(const std::vector<double>& values) {
    return centre_of(values, values.size() / 5);
}

double critical_value(double freedom, double risk) {
    return quantile(complement(boost::math::students_t(freedom), risk));
}

/// Welch's interval; with equally many on both sides, Student's, which unequal variances then hardly disturb.
Shift difference(const Centre& before, const Centre& after, double risk, double more_variance = 0) {
    const double variance = before.variance + after.variance;
    const double freedom = before.freedom == after.freedom
                               ? 2 * before.freedom
                               : variance * variance /
                                     (before.variance * before.variance / before.freedom +
                                      after.variance * after.variance / after.freedom);

    return {after.value - before.value, critical_value(freedom, risk) * std::sqrt(variance + more_variance),
            std::sqrt((before.variance * (before.freedom + 1) + after.variance * (after.freedom + 1)) / 2)};
}

}  // namespace

std::optional<Shift> adjusted_shift(const Replicates& before, const Replicates& after, double risk) {
    const auto slope = common_slope(before, after);
    if (!slope) return std::nullopt;
    const auto adjusted = [&](const Replicates& side) {
        std::vector<double> values = side.values;
        for (size_t i = 0; i < values.size(); ++i) values[i] -= slope->estimate * side.covariates[i];
        Centre centre = centre_of(values);
        // Each side pays half a degree of freedom for the slope.
        centre.variance *= centre.freedom / (centre.freedom - 0.5);
        centre.freedom -= 0.5;

        return centre;
    };
    const double gap = mean(after.covariates) - mean(before.covariates);
    return difference(adjusted(before), adjusted(after), risk, std::pow(slope->error * gap, 2));
}

std::optional<Slope> common_slope(const Replicates& before, const Replicates& after) {
    if (before.covariates.size() < 4 || after.covariates.size() < 4) return std::nullopt;
    using Values = std::vector<double> Replicates::*;
    const auto within = [&](Values a, Values b) {
        return sum_of_products(before.*a, before.*b) + sum_of_products(after.*a, after.*b);
    };
    const double spread = within(&Replicates::covariates, &Replicates::covariates);
    if (spread < 1e-12) return std::nullopt;
    const double slope = within(&Replicates::covariates, &Replicates::values) / spread;
    const double residual =
        std::max(0.0, within(&Replicates::values, &Replicates::values) - slope * slope * spread);
    const auto count = static_cast<double>(before.values.size() + after.values.size());
    return Slope{slope, std::sqrt(residual / (count - 3) / spread), 2 * std::sqrt(spread / (count - 2))};
}

Shift mean_shift(const Replicates& before, const Replicates& after, double risk) {
    return difference(centre_of(before.values), centre_of(after.values), risk);
}

Shift trimmed_shift(const Replicates& before, const Replicates& after, double risk) {
    return difference(trimmed_centre(before.values), trimmed_centre(after.values), risk);
}

double trimmed_mean(const std::vector<double>& values) {
    return trimmed_centre(values).value;
}

Shift paired_shift(const std::vector<double>& differences, double risk) {
    const auto [value, variance, freedom] = trimmed_centre(differences);
    return {value, critical_value(freedom, risk) * std::sqrt(variance),
            std::sqrt(variance * (freedom + 1) / 2)};
}

}  // namespace perfcal
