#pragma once
#include <functional>

#include "models/points.h"
#include "models/table/time_table.h"

namespace perfcal {

// Single sizes, chosen among those that have been measured.

/// Where a model is checked, and the times that would bear it out.
struct Spot {
    Sizes sizes;
    double time_us = 0;
    double tolerance = 1;  ///< a factor
    double scatter = 1;    ///< the factor by which the model's own visits differed
    double slack_us = 0;   ///< by which a launch may differ from one process to the next

    bool agrees_with(double measured_us) const {
        if (std::abs(measured_us - time_us) <= slack_us) return true;
        return std::max(measured_us / time_us, time_us / measured_us) <= tolerance;
    }
};

/// Large enough to show a change of speed, and up to the share `reach` of the largest size.
Sizes choose_spot(const Points& points, const TimeTable& table, bool has_cheap_check, double reach);

/// Times are steady unless the host's cores or memory, which others share, do much of the work.
Spot spot_at(const Sizes& sizes, const Points& points, const TimeTable& table, bool is_steady);

/// For spots on the same cores. What neighbours did to some models while they were measured, they may do to
/// any.
void share_scatter(const std::vector<Spot*>& spots);

/// Where a reading of the power would add the most; null if there are enough.
const Point* next_power_point(const Points& points, const std::function<bool(const Point&)>& is_affordable);

}  // namespace perfcal
