#pragma once

#include <algorithm>
#include <vector>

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
inline constexpr double one_size_after_tuning = 0.07;
inline constexpr double compiling_ahead = 0.25;        // at most; workers compile the rest as they need it
inline constexpr double confirming_a_fault = 1.0 / 3;  // at most; the rest looks for a smaller size

// Of a calibration.
inline constexpr double first_look = 0.1;      // in which every device shows what its series cost and lack
inline constexpr double energy = 0.5;          // of a device's part
inline constexpr double sampling = 1.0 / 300;  // of a series' part, for one timing of a size on its ramp
inline constexpr double settling = 1.0 / 8;    // the same, for its first size, where a slow start shows

// Of a device's turn in the round that plans a qualification.
inline constexpr double least_for_new_cells = 0.4;  // even where starting a process takes it all
inline constexpr double remainders = 0.5;           // on top of it, to check sizes with small remainders

// Of a check's budget.
inline constexpr double load_on_cards = 0.25;
inline constexpr double load_on_host = 1.0 / 12;
inline constexpr double memory_test = 1.0 / 12;  // at most, and so is the next
inline constexpr double second_looks = 0.25;     // at rates that look low, and at a load that sags

// Of the budget of `learn`.
inline constexpr double after_learning = 0.03;  // kept for the models and the files
inline constexpr double outrun_device = 0.05;   // at most, for one run on what StarPU will seldom choose

// Of one variant's tuning.
inline constexpr double fallback_search = 0.2;  // a search for one that works, if the default does not
inline constexpr double survey = 0.1;
inline constexpr double least_for_finals = 0.15;
inline constexpr double most_for_finals = 0.5;
inline constexpr double most_for_finals_at_one_size = 0.25;

}  // namespace share

/// What a cell adds to a model, as a fall in its mean relative error.
namespace gain {

inline constexpr double learning_rate = 0.3;  // a stratum's error falls as this power of its sizes

// With several sizes, each shape also teaches the model about the tiles and waves of shapes that are far
// away.
inline constexpr double for_several_sizes = 2;

// Over all of a range; each is scaled by the share of it that the cell serves.
inline constexpr double wider_range = 0.1;     // about what extrapolating costs
inline constexpr double checked_range = 0.05;  // to see values, where only guard zones would be checked
inline constexpr double least_beyond = 0.125;  // the largest sizes also stand for those above the range

inline constexpr double pin = 1e9;  // before all else
inline constexpr double repeated_pin = 0.01;
inline constexpr double repeat = 1e-5;
inline constexpr double spare_check = 1e-12;  // only in time that nothing else wants

}  // namespace gain

/// How much a series' error matters. A scheduler gives work in proportion to speed; a lower power of that
/// share leaves the slower devices usable models too.
double weight_by_speed(double share_of_best_rate);

/// Cells that a series would measure, each of which gains less than the one before.
struct Demand {
    double gain = 0;  ///< of the next
    double seconds = 0;
    double earlier = 0;  ///< cells of the kind
    double decay = 1;    ///< the gain falls as this power of their number
    double most = 1;

    /// For those that are worth the price.
    double seconds_at(double price) const;
};

/// The least gain for each second at which the demands fit in the time; 0 if all do.
double price_of_time(std::vector<Demand> demands, double seconds);

/// A hang gives this much back. Else it could leave every other variant passed on one small size.
inline constexpr double after_a_hang_s = 2;

/// A qualification's plan leaves time for this many.
inline constexpr int fewest_rounds = 10;

/// What the end of a command takes, to stop the workers, store and print.
double closing_s(double budget_s);

/// How long a qualification waits for a device that others are using.
double waiting_s(double budget_s);

/// The claim of a device's series on time that is shared before anything is known of them.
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
