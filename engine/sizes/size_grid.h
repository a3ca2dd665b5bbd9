#pragma once

#include <vector>

#include "core/codelet_info.h"

namespace perfcal::engine {

// The sizes worth measuring in a codelet's ranges. They are the same in every run, so runs can be pooled.

/// From the smallest sizes to the largest, through the powers of two between.
std::vector<Sizes> doublings(const std::vector<SizeRange>& ranges);

/// Every combination, if the manifest lists each size's values and they make few; else none.
std::vector<Sizes> listed_sizes(const std::vector<SizeRange>& ranges);

// An awkward size is an odd number of its range's steps, and so no multiple of any likely block or vector
// width. Kernels that are wrong are wrong there first.

/// Just above the smallest.
Sizes small_awkward(const std::vector<SizeRange>& ranges);

/// At most one step from these, and within the ranges.
Sizes made_awkward(const std::vector<SizeRange>& ranges, Sizes sizes);

/// Just below these, which may lie outside the ranges, and each by another offset. A listed size stays.
Sizes awkward_below(const std::vector<SizeRange>& ranges, Sizes sizes);

/// So many of `small_remainders`, from its first, have every remainder by the divisors up to this.
inline constexpr size_t fewest_remainders = 8;

/// Small sizes among which each size leaves every remainder, in its own multiples, by every divisor up to 32.
/// A kernel's tail may be wrong for any one of them.
std::vector<Sizes> small_remainders(const std::vector<SizeRange>& ranges);

/// The same up to 8, at and just below `top`, where a kernel may take another path.
std::vector<Sizes> remainders_below(const std::vector<SizeRange>& ranges, const Sizes& top);

/// A point of an endless sequence, every stretch of which is spread evenly on a log scale. Every fourth is
/// aligned, as users' sizes often are, and the others are as they fall.
Sizes nth_scattered(const std::vector<SizeRange>& ranges, int64_t index);

/// `count` of those, after the first `skipped`.
std::vector<Sizes> scattered(const std::vector<SizeRange>& ranges, int count, int skipped = 0);

/// Whether that one of the scattered sizes is rounded to a large power of two.
constexpr bool is_aligned_place(int64_t index) {
    return index % 4 == 1;
}

}  // namespace perfcal::engine
