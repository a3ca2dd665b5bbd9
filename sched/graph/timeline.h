#pragma once

#include <vector>

namespace perfcal {

/// When a core, a device or a channel is free. Only the latest gaps are remembered, so that each call's cost
/// is bounded.
class Timeline {
public:
    /// Gaps under `shortest_us` are of no use to anything.
    explicit Timeline(double shortest_us = 0) : shortest_us_(shortest_us) {}

    /// The first time from `ready_us` on at which it is free for that long.
    double earliest(double ready_us, double duration_us) const {
        if (ready_us >= end_us_) return ready_us;
        return duration_us > longest_gap_us_ ? end_us_ : earliest_in_gaps(ready_us, duration_us);
    }

    /// At a start that `earliest` gave.
    void reserve(double start_us, double duration_us);

private:
    struct Gap {
        double start_us;
        double end_us;

        double length_us() const { return end_us - start_us; }
    };

    double earliest_in_gaps(double ready_us, double duration_us) const;

    double shortest_us_;
    double end_us_ = 0;
    double longest_gap_us_ = 0;
    std::vector<Gap> gaps_;  ///< in order
};

}  // namespace perfcal
