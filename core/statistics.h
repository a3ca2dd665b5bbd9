#pragma once

#include <utility>
#include <vector>

namespace perfcal {

// All of these need at least one value.

/// Interpolates between order statistics; `share` is from 0 to 1.
double quantile(std::vector<double> values, double share);

double mean(const std::vector<double>& values);
double median(std::vector<double> values);

/// The median of times, but the lower middle one if the two lie far apart: disturbances only add time.
double typical_time(std::vector<double> times);

/// The standard deviation of normal values that have the same median distance from their median.
double robust_deviation(std::vector<double> values);

/// A 95% confidence interval for the median that assumes no distribution. With fewer than six values
/// none exists, and this is their range.
std::pair<double, double> median_interval(std::vector<double> values);

}  // namespace perfcal
