#pragma once

#include <span>
#include <vector>

#include "core/records.h"

namespace perfcal {

enum class Basis { measured, interpolated, extrapolated };
constexpr auto names(Basis /*tag*/) {
    return std::array{"measured", "interpolated", "extrapolated"};
}

struct Estimate {
    double time_us = 0;
    double low_us = 0;  ///< meant to hold a new measurement nine times in ten
    double high_us = 0;
    Basis basis = Basis::measured;
};

/// The times measured at each size, joined by straight lines on log-log axes.
class History {
public:
    struct Point {
        Sizes sizes;
        double time_us = 0;  ///< the median of its visits
        double spread = 0;   ///< of the logarithm of that time
        int visits = 0;
        Verification verification = Verification::full;  ///< the strongest of its visits
        bool in_doubt = false;
    };

    /// `times` are of one clock and cache state, and there is at least one.
    History(const CodeletInfo& codelet, const std::vector<StoredTime>& times);

    /// `sizes` are positive and as many as the codelet's. The time is always positive and finite.
    Estimate predict(std::span<const int64_t> sizes) const;

    /// How the measured point nearest in volume was verified.
    Verification verification_near(const Sizes& sizes) const;

    /// From small to large.
    const std::vector<Point>& points() const { return points_; }

private:
    /// Logarithms of the time. `left_out` is a point to ignore, to test the others against.
    double along_curve(double log_size, const Point* left_out) const;
    double from_neighbours(std::span<const int64_t> sizes, const Point* left_out) const;
    double log_time(std::span<const int64_t> sizes, const Point* left_out) const;

    /// How far the sizes lie outside those measured, as a logarithm; 0 inside.
    double distance_outside(std::span<const int64_t> sizes) const;

    std::vector<Point> points_;
    Sizes smallest_;  ///< of each size
    Sizes largest_;
    double growth_ = 1;  ///< the exponent of time in volume beyond the largest point
    double interpolation_spread_ = 0;
};

}  // namespace perfcal
