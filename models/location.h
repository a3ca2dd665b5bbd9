#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "core/codelet_info.h"

namespace perfcal {

/// A codelet's sizes as real numbers. Those that it lacks are 1.
using Location = std::array<double, most_sizes>;

inline Location locate(std::span<const int64_t> sizes) {
    const auto at = [&](size_t axis) { return axis < sizes.size() ? static_cast<double>(sizes[axis]) : 1; };
    return {at(0), at(1), at(2), at(3)};
}

/// Sizes beyond 2^62, which no device could run, are taken as that.
inline Sizes sizes_at(const Location& at, size_t dimensions) {
    Sizes sizes;
    for (const double size : std::span(at).first(dimensions))
        sizes.push_back(static_cast<int64_t>(std::min(size, 0x1p62)));
    return sizes;
}

inline double volume_at(const Location& at) {
    return at[0] * at[1] * at[2] * at[3];
}

/// The smallest and largest value of each size.
struct Box {
    Location low{INFINITY, INFINITY, INFINITY, INFINITY};
    Location high{};

    void include(const Location& at) {
        std::ranges::transform(low, at, low.begin(), std::ranges::min);
        std::ranges::transform(high, at, high.begin(), std::ranges::max);
    }

    Location nearest_to(Location at) const {
        for (size_t axis = 0; axis < most_sizes; ++axis)
            at[axis] = std::clamp(at[axis], low[axis], high[axis]);
        return at;
    }

    double octaves(size_t axis) const { return std::log2(high[axis] / low[axis]); }
};

inline double octaves_between(const Location& a, const Location& b) {
    double sum = 0;
    for (size_t axis = 0; axis < most_sizes; ++axis) {
        if (a[axis] != b[axis]) sum += std::pow(std::log2(a[axis] / b[axis]), 2);
    }
    return std::sqrt(sum);
}

}  // namespace perfcal
