#pragma once

#include <vector>

#include "models/families/observations.h"

namespace perfcal {

// Robust fits: an error under 10% counts by its square, and a larger one by its size.

struct Combination {
    std::vector<double> coefficients;
    double loss = 0;  ///< for each observation
};

/// The sum of the columns, with no negative coefficient, that best gives the times. Each column has a
/// positive value for each observation.
Combination fit_combination(const std::vector<std::vector<double>>& columns,
                            const Observations& observations);

struct Line {
    double intercept = 0;
    double slope = 0;
};

/// Of log time against log volume.
Line fit_line(const Observations& observations);

}  // namespace perfcal
