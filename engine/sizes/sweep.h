#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "models/points.h"

namespace perfcal::engine {

/// The sizes that one series has yet to ramp up through, and what the ones behind it showed and cost.
class Sweep {
public:
    /// Each includes those before it.
    enum class Extent { ramp, revisits, refinement };

    struct Plan {
        Extent extent = Extent::refinement;
        bool has_cheap_check = false;
        std::vector<Sizes> pins;         ///< sizes that come before any other series' choices
        std::vector<Sizes> fixed_sizes;  ///< if any, in place of the usual ramp

        bool is_pin(const Sizes& sizes) const { return std::ranges::count(pins, sizes) != 0; }
    };

    /// Says whether sizes can be measured at all. It is asked once about each.
    using Gate = std::function<bool(const Sizes&)>;

    Sweep(CodeletInfo codelet, Plan plan, Gate gate);

    /// A small awkward size, the smallest, then steps of about four times the work up to the largest; and the
    /// pins among them.
    std::deque<Sizes> ramp;

    /// `times` are the cell's, one for each clock and cache state. That of the first state on the device's
    /// clock, if it has one, guides the choice of sizes: what a launch adds is smooth.
    void record(const Costs& costs, std::span<const StoredTime> times);

    /// Needs a recorded size. Errs on the high side beyond the largest one.
    Costs predict(const Sizes& sizes) const;

    bool admits(const Sizes& sizes);

    /// Drops the steps of the ramp that do not lead beyond the largest size, but for the pins.
    void skip_to_largest();

    /// Gives up on everything that is left.
    void stop();

    /// How many clocks and cache states each of its cells is timed in.
    size_t timings_per_cell() const { return timings_per_cell_; }

    bool is_stopped() const { return is_stopped_; }
    const CodeletInfo& codelet() const { return codelet_; }
    const Plan& plan() const { return plan_; }
    bool has_measured(const Sizes& sizes) const { return measured_.contains(sizes); }
    size_t measured_count() const { return measured_.size(); }

    /// Those that guide the choice of sizes: in the first cache state, and on the device's clock if it has
    /// one.
    const std::vector<StoredTime>& times() const { return times_; }

    // These need a recorded size.
    Points points() const { return pool_visits(times_); }
    const Sizes& largest() const { return largest_; }

    /// Flops or bytes a second, at the largest size.
    double rate() const;

private:
    struct Load {
        double work;   ///< flops or bytes, whichever is more
        double bytes;  ///< of its buffers
        double volume;
    };

    std::vector<Sizes> admitted(std::vector<Sizes> candidates);
    std::vector<Sizes> usual_ramp_sizes();
    const Load& load_at(const Sizes& sizes) const;

    /// How many times the work of `from` the work of `to` may be.
    static double growth(const Load& from, const Load& to);
    double scale(const Load& load, double Costs::*part) const;

    CodeletInfo codelet_;
    Plan plan_;
    Gate gate_;
    std::map<Sizes, bool> verdicts_;
    mutable std::map<Sizes, Load> loads_;
    std::map<Sizes, std::pair<Load, Costs>> costs_;  ///< of the first sizes and the largest ones
    std::vector<StoredTime> times_;
    std::set<Sizes> measured_;
    Sizes largest_;
    size_t timings_per_cell_ = 1;
    bool is_stopped_ = false;
};

}  // namespace perfcal::engine
