#pragma once

#include <functional>

#include "models/families/observations.h"
#include "models/table/feature.h"

namespace perfcal {

/// One way in which the departures from a trend at two sizes may be alike: the product of a smooth
/// correlation and a rough one.
struct Correlation {
    /// The reach of a Matern 3/2 kernel over the logarithms of all sizes; 0 for none.
    double smooth_octaves = 0;

    /// The correlation falls by a factor of e for each unit between two values of this; empty for none.
    std::function<double(const Location&)> rough;
};

/// What a Gaussian process over a codelet's sizes may be made of. How much of each, it learns.
struct Covariance {
    /// Each is the correlation of one independent part.
    std::vector<Correlation> parts;

    /// Each feature has a coefficient that varies with this correlation.
    Correlation of_coefficients;
    std::vector<Feature> features;

    /// Every part's amplitude is learnt anew at each whole value of this, from 0 to `regimes` - 1: the sizes
    /// that a launch dominates are calm, and those that fill a device are not.
    std::function<double(const Location&)> regime;
    int regimes = 2;

    /// The single sizes after which a part jumps.
    std::vector<double> steps;
};

/// `trend` gives a log time, and is kept.
Covariance covariance_for(size_t dimensions, const Box& box,
                          const std::function<double(const Location&)>& trend);

/// The single sizes after which a feature jumps.
std::vector<double> steps_of(const Feature& feature, double largest_size);

}  // namespace perfcal
