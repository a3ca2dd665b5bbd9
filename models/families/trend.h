#pragma once

#include "models/families/cliffs.h"
#include "models/families/polynomial.h"

namespace perfcal {

/// What a Gaussian process starts from: a polynomial, with the cliffs that it could not follow.
class Trend {
public:
    explicit Trend(const Observations& observations);

    double log_time(const Location& at) const;

    /// The observations, each less the trend.
    Observations residuals(Observations observations) const;

    std::vector<Cliff> cliffs;
    Polynomial polynomial;
};

}  // namespace perfcal
