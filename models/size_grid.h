#pragma once

#include <vector>

#include "core/codelet_info.h"

namespace perfcal {

// The sizes worth measuring in a codelet's ranges. They are the same in every run, so runs can be pooled.

/// From the smallest sizes to the largest, through the powers of two between.
std::vector<Sizes> doublings(const std::vector<SizeRange>& ranges);

/// Just above the smallest, and no multiple of any likely block or vector width.
Sizes small_awkward(const std::vector<SizeRange>& ranges);

/// `count` points, awkward and aligned in turn. Every prefix is spread evenly on a log scale.
std::vector<Sizes> scattered(const std::vector<SizeRange>& ranges, int count);

}  // namespace perfcal
