#pragma once

#include <algorithm>

#include "engine/executor.h"

namespace perfcal::engine {

// When work must end, and how time is split among devices, series and stages.

struct Series;

/// A deadline on the executor's clock.
class Budget {
public:
    Budget(const Executor& clock, double seconds) : clock_(&clock), end_s_(clock.now_s() + seconds) {}

    double end_s() const { return end_s_; }
    double left_s() const { return end_s_ - clock_->now_s(); }
    bool is_spent() const { return left_s() <= 0; }

    /// So many seconds from now, or all that is left.
    Budget at_most(double seconds) const { return ending_at(std::min(end_s_, clock_->now_s() + seconds)); }

    /// It ends that much sooner.
    Budget minus(double seconds) const { return ending_at(end_s_ - seconds); }

    /// It ends later if need be, so that this much is left.
    Budget at_least(double seconds) const { return ending_at(std::max(end_s_, clock_->now_s() + seconds)); }

private:
    Budget ending_at(double end_s) const {
        Budget other = *this;
        other.end_s_ = end_s;
        return other;
    }

    const Executor* clock_;
    double end_s_;
};

namespace share {

// Of a command's budget.
inline constexpr double tuning_before_calibrating = 0.6;
inline constexpr double models_after_tuning = 0.2;
inline constexpr double compiling_ahead = 0.25;        // at most; workers compile the rest as they need it
inline constexpr double confirming_a_fault = 1.0 / 3;  // at most; the rest looks for a smaller size

// Of a device's turn in a calibration.
inline constexpr double energy = 0.5;
inline constexpr double sampling = 1.0 / 300;     // of a series' part, for each of its 100 or so timings
inline constexpr double after_ramping_up = 0.35;  // kept from the largest sizes, for the sizes between
inline constexpr double revisits = 0.08;
inline constexpr double step_of_implied_link = 0.025;  // at most, since it was not asked for

// Of a device's turn in the round that plans a qualification.
inline constexpr double least_for_new_cells = 0.4;  // even where starting a process takes it all
inline constexpr double remainders = 0.5;           // on top of it, to check sizes with small remainders

// Of one variant's tuning.
inline constexpr double fallback_search = 0.2;  // a search for one that works, if the default does not
inline constexpr double survey = 0.1;
inline constexpr double least_for_finals = 0.15;
inline constexpr double most_for_finals = 0.5;

}  // namespace share

/// A hang gives this much back. Else it could leave every other variant passed on one small size.
inline constexpr double after_a_hang_s = 2;

/// A qualification's plan leaves time for this many.
inline constexpr int fewest_rounds = 10;

/// What the end of a command takes, to stop the workers, store and print.
double closing_s(double budget_s);

/// How long a qualification waits for a device that others are using.
double waiting_s(double budget_s);

/// The claim of a device's series on the time. Devices share it in proportion.
double weight_of(const std::vector<Series*>& all);

/// The least in which series of that weight can each be measured once.
inline double least_seconds(double weight) {
    return 0.1 * weight;
}

/// For one round of a qualification, on all its devices.
double round_s(double left_s, double weight, int most_rounds);

/// For the next of so many variants to tune. A slice that is too short would hardly pay for its finals, so
/// short of time the first few get it all. `is_worthwhile` is false when even that is too little.
struct Slice {
    double seconds = 0;
    bool is_worthwhile = false;
};
Slice tuning_slice(double left_s, size_t variants);

}  // namespace perfcal::engine
