#pragma once

#include <random>

#include "models/model.h"
#include "models/points.h"

namespace perfcal {

/// Up to `count` sizes inside a table's range that it has not seen, spread at random on log axes.
std::vector<Sizes> fresh_sizes(const TimeTable& table, const std::vector<SizeRange>& ranges, int count,
                               std::mt19937_64& random);

/// A few of the sizes that a table has seen, spread over its range. They tell a changed device from a poor
/// model.
std::vector<Sizes> anchor_sizes(const TimeTable& table);

/// A prediction beside the times that were then measured.
struct Check {
    Sizes sizes;
    Estimate predicted;
    std::vector<double> times_us;  ///< of each visit; at least one
};

/// Processes on a shared machine differ by less than this factor for no reason.
inline constexpr double least_drift = 1.1;

enum class Drift { none, slower, faster };
constexpr auto names(Drift /*tag*/) {
    return std::array{"none", "slower", "faster"};
}

/// Of first visits, as a user's one run would see them.
struct Score {
    Accuracy error;
    double coverage = 0;  ///< the share of times inside their intervals
    double shift = 0;     ///< the median of time over prediction, less 1
};

/// Needs one check at least.
Score score(const std::vector<Check>& checks);

/// Whether more sizes miss on one side than chance allows, when `models` models are judged together. If any
/// anchors were measured, a miss counts only if the nearest of them misses on that side too.
Drift drift_of(const std::vector<Check>& checks, const std::vector<Check>& anchors, size_t models);

}  // namespace perfcal
