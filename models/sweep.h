#pragma once

#include <deque>
#include <functional>
#include <map>
#include <vector>

#include "core/codelet_info.h"
#include "core/measurement.h"

namespace perfcal {

/// The sizes that one series has yet to measure, and what the ones behind it cost.
class Sweep {
public:
    struct Traits {
        bool has_cheap_check = false;
        bool is_sparse = false;  ///< only the ladder is wanted
    };

    /// `admit` is asked once about each candidate, and says whether it can be measured at all.
    Sweep(const CodeletInfo& codelet, Traits traits, const std::function<bool(const Sizes&)>& admit);

    /// A small awkward size, the smallest, then steps of about four times the work up to the largest.
    std::deque<Sizes> ladder;

    /// The sizes between, most useful first.
    std::deque<Sizes> fill;

    void record(const Sizes& sizes, const Costs& costs, size_t timings);

    /// Needs a recorded size. Errs on the high side beyond the largest one.
    Costs predict(const Sizes& sizes) const;

    /// Gives up on everything that is left.
    void stop();

    /// How many clocks and cache states each of its cells is timed in.
    size_t timings_per_cell() const { return timings_per_cell_; }

    bool is_stopped() const { return is_stopped_; }
    const Traits& traits() const { return traits_; }
    std::vector<Sizes> measured() const;
    size_t measured_count() const { return costs_.size(); }

private:
    struct Load {
        double work;   ///< flops or bytes, whichever is more
        double bytes;  ///< of its buffers
        double volume;
    };

    /// How many times the work of `from` the work of `to` may be.
    double growth(const Sizes& from, const Sizes& to) const;
    double scale(const Sizes& sizes, double Costs::*part) const;

    Traits traits_;
    std::map<Sizes, Load> loads_;
    std::map<Sizes, Costs> costs_;
    size_t timings_per_cell_ = 1;
    bool is_stopped_ = false;
};

}  // namespace perfcal
