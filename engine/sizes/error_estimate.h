#pragma once

#include <array>

#include "engine/sizes/strata.h"
#include "models/families/cliffs.h"
#include "models/points.h"

namespace perfcal::engine {

/// How well a series' times predict each other, which stands for its model's error at a small part of a fit's
/// cost. Errors are mean magnitudes, in log time.
struct ErrorEstimate {
    struct Stratum {
        size_t sizes = 0;
        double error = 0;
    };

    /// `times` are of one clock and cache state, and there is at least one.
    ErrorEstimate(const std::vector<StoredTime>& times, const Strata& strata);

    /// Whether it has met the target, or more sizes would not help.
    bool is_enough(double target_error) const;

    /// The part of a stratum's error that more sizes could remove.
    double reducible(size_t stratum) const;

    size_t dimensions = 1;
    size_t sizes = 0;
    std::array<Stratum, Strata::count> of_strata;
    double error = 0;  ///< over all of them, by their shares
    double noise = 0;  ///< between two visits to a size; 0 if unknown

    std::vector<Cliff> open_cliffs;  ///< in gaps that are still wide
    std::vector<Sizes> suspects;     ///< disturbed, or measured once with a time that others do not bear out
};

/// Before it has this many, a model may look sure only for lack of evidence.
constexpr size_t fewest_sizes(size_t dimensions) {
    return 20 * dimensions;
}

/// More would only make the fit and the database slow.
constexpr size_t most_measured_sizes(size_t dimensions) {
    return dimensions == 1 ? 1000 : 8000;
}

}  // namespace perfcal::engine
