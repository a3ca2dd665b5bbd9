#pragma once

#include "engine/series.h"

namespace perfcal::engine {

/// A key of the `details` of a series that has been given a smaller configuration.
inline constexpr const char* default_is_too_large = "default_is_too_large";

/// The threads in the largest of the series' groups; 0 if it has none, or cannot be called at these sizes.
int64_t largest_group_of(const Series& series, const Sizes& sizes);

/// For a series whose kernel is too large for its device: gives it the configuration nearest to the default
/// whose groups are within the limit. If they were so before, it lacks memory, and gets one whose values are
/// smaller too. Returns whether there was any.
bool shrink(Series& series, const Sizes& sizes, int64_t largest_group);

/// Gives the series the configuration that the same code was given on the same device before, if it was.
void shrink_as_before(Series& series, const SeriesRecord& stored);

}  // namespace perfcal::engine
