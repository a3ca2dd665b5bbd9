#pragma once

#include <cstdint>
#include <vector>

namespace perfcal {

/// What a device draws during a task, by the task's time. A counter takes tenths of a second to read, so few
/// sizes have a reading; but power changes smoothly, and the time's model has all the steps and cliffs.
struct PowerCurve {
    struct Reading {
        double time_us = 0;
        double watts = 0;
    };

    /// Of readings in any order. Those of about the same time give their median.
    static PowerCurve through(std::vector<Reading> readings);

    /// Needs a knot. It is level beyond the first and the last.
    double watts_at(double time_us) const;

    bool is_sound() const;

    std::vector<Reading> knots;  ///< by rising time
    double width = 1;            ///< a new reading lies within this factor nine times in ten
};

}  // namespace perfcal
