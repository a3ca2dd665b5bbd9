#pragma once

#include <vector>

#include "models/location.h"

namespace perfcal {

/// A time, and the factor by which a new measurement may differ from it either way.
struct Reading {
    double time_us = 0;
    double width = 1;
};

/// Time against the product of the sizes, as straight lines between knots: one curve, or one for each
/// alignment of a single size.
struct Curves {
    /// The largest of these that divides a size chooses its curve.
    static constexpr std::array alignments{1, 2, 4, 8, 16, 32, 128, 512};

    /// At `inside`, for sizes that are aligned as `exact` is.
    Reading read(const Location& exact, const Location& inside) const;

    bool is_sound() const;

    std::vector<double> knots;    ///< ascending
    std::vector<float> times_us;  ///< each knot's, curve by curve
    std::vector<float> widths;    ///< from each knot to the next
};

}  // namespace perfcal
