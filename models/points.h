#pragma once

#include <vector>

#include "core/records.h"
#include "models/families/observations.h"

namespace perfcal {

/// All the visits to one size.
struct Point {
    Sizes sizes;
    double time_us = 0;  ///< their median
    double spread = 0;   ///< the half-width of that time's confidence interval, as a logarithm
    int visits = 1;
    Verification verification = Verification::full;  ///< the strongest
    uint8_t doubts = 0;                              ///< if every visit is in doubt, their tags
    double watts = 0;                                ///< 0 if no visit measured it
};

/// What a model is fitted to.
struct Points {
    std::vector<Point> all;   ///< by volume; at least one
    double disagreement = 0;  ///< nine pairs of visits in ten differ by less, as a logarithm; 0 if unknown

    Observations observations() const;

    /// The common tags of those that are in doubt, if they are too many for a fit to pass over.
    uint8_t doubts() const;
};

/// `times` are of one clock and cache state, and there is at least one.
Points pool_visits(std::vector<const StoredTime*> times);
Points pool_visits(const std::vector<StoredTime>& times);

/// Whether `newer` has enough sizes, and large enough ones, to replace `older`.
bool is_as_full(const Points& newer, const Points& older);

/// Whether `newer` shows that the device no longer behaves as in `older`.
bool has_changed(const Points& newer, const Points& older);

}  // namespace perfcal
