#pragma once
#include <functional>

#include "models/points.h"
#include "models/table/time_table.h"

namespace perfcal::engine {

// Single sizes, chosen among those that have been measured.

/// For a spot check: large enough to show a change of speed, and up to the share `reach` of the largest size.
Sizes choose_spot(const Points& points, const TimeTable& table, bool has_cheap_check, double reach);

/// Where a reading of the power would add the most; null if there are enough.
const Point* next_power_point(const Points& points, const std::function<bool(const Point&)>& is_affordable);

}  // namespace perfcal::engine
