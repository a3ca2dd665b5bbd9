#pragma once

#include "models/families/observations.h"

namespace perfcal {

/// A lasting jump in time between two neighbouring sizes, beyond what the growth of the work explains.
struct Cliff {
    double below = 0;
    double above = 0;
    double jump = 0;  ///< in log time

    /// From 0 at `below` to 1 at `above`, on a log scale.
    double progress(double size) const {
        return size <= below ? 0 : size >= above ? 1 : std::log(size / below) / std::log(above / below);
    }
};

/// None if there are several sizes.
std::vector<Cliff> find_cliffs(const Observations& observations);

/// The slope of log time against log volume among the largest observations; a cliff or two do not sway it.
double slope_at_top(const Observations& observations);

/// The whole power of the volume, 1 or more, that the time tends to.
double leading_power(const Observations& observations);

}  // namespace perfcal
