#pragma once

#include <functional>

#include "models/location.h"

namespace perfcal {

/// From these sizes up, until the next one's, a device finishes first.
struct Reign {
    Sizes from;
    size_t device = 0;
};

/// Scales all the sizes together through the box, in steps of 3 to 6%. `finish_us` gives a time for each
/// device. A device takes over only if it gains 3% somewhere, so that near ties do not flicker.
std::vector<Reign> find_reigns(const Sizes& sizes, const Box& box,
                               const std::function<std::vector<double>(const Sizes&)>& finish_us);

}  // namespace perfcal
