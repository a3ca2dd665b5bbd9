#pragma once

#include "models/families/observations.h"

namespace perfcal {

/// A part of the range that one local model serves.
struct LocalRegion {
    Box box;                      ///< above `low`, and up to `high`
    std::vector<size_t> members;  ///< the places of the observations in it
    Observations seen;  ///< those, and then the nearest others, which tell what lies beyond its borders
};

inline constexpr Box everywhere{{0, 0, 0, 0}, {INFINITY, INFINITY, INFINITY, INFINITY}};

/// Whether a region's box has this place.
bool region_holds(const Box& box, const Location& at);

/// Regions that leave no place out, and that each see at most `capacity` observations.
std::vector<LocalRegion> divide_into_regions(const Observations& observations, size_t capacity);

}  // namespace perfcal
