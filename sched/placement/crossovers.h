#pragma once

#include <functional>

#include "models/location.h"

namespace perfcal {

/// From these sizes up, until the next one's, a device finishes first.
struct FastestRange {
    Sizes from;
    size_t device = 0;
};

/// With five significant bits, so that all sizes are about equally well aligned.
double well_aligned(double size);

/// All the sizes scaled together through the box, in steps of 3 to 6%.
std::vector<Sizes> scale_through(const Sizes& sizes, const Box& box);

/// `finish_us` gives a time for each device. A device takes over only if it gains 3% somewhere, so that near
/// ties do not flicker; and only if `is_clear` says that it beats the other there.
std::vector<FastestRange> find_fastest_ranges(
    const std::vector<Sizes>& path, const std::function<std::vector<double>(const Sizes&)>& finish_us,
    const std::function<bool(const Sizes&, size_t winner, size_t loser)>& is_clear = {});

}  // namespace perfcal
