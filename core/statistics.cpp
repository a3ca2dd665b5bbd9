#include "core/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace perfcal {

double quantile(std::vector<double> values, double share) {
    const double position = share * static_cast<double>(values.size() - 1);
    const double rank = std::floor(position);
    const double& below = values.at(static_cast<size_t>(rank));
    const auto nth = values.begin() + static_cast<std::ptrdiff_t>(rank);
    std::ranges::nth_element(values, nth);
    return position == rank ? below
                            : std::lerp(below, *std::min_element(nth + 1, values.end()), position - rank);
}

double mean(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median(std::vector<double> values) {
    return quantile(std::move(values), 0.5);
}

double typical_time(std::vector<double> times) {
    std::ranges::sort(times);
    const double lower = times.at((times.size() - 1) / 2);
    const double upper = times.at(times.size() / 2);
    return upper > 1.5 * lower ? lower : std::lerp(lower, upper, 0.5);
}

double robust_deviation(std::vector<double> values) {
    const double middle = median(values);
    for (double& value : values) value = std::abs(value - middle);
    return 1.4826 * median(std::move(values));
}

std::pair<double, double> median_interval(std::vector<double> values) {
    std::ranges::sort(values);
    // How many values lie below the true median is Binomial(n, 1/2); this is its normal approximation.
    const auto count = static_cast<double>(values.size());
    const double rank = std::floor((count + 1 - 1.96 * std::sqrt(count)) / 2);
    const auto outside = static_cast<size_t>(std::max(rank, 1.0)) - 1;
    return {values.at(outside), values.at(values.size() - 1 - outside)};
}

}  // namespace perfcal
