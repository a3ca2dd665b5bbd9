#pragma once

#include <set>

#include "engine/sizes/sweep.h"

namespace perfcal::engine {

/// Chooses one sweep's sizes between the sizes of its ramp, a few at a time, until its model is good
/// enough or more sizes would not help.
class Refiner {
public:
    struct Proposal {
        Sizes sizes;
        double worth = 0;  ///< the expected fall in mean relative error, for each second of measuring
    };

    /// What a cell would take; infinite if it cannot be afforded.
    using Cost = std::function<double(const Sizes&)>;

    Refiner(Sweep& sweep, double target_error);

    /// The most worthwhile first; none once it is done. The caller removes those that it takes.
    std::deque<Proposal>& proposals(const Cost& price);

private:
    void propose(const Cost& price);
    std::vector<Sizes> candidates(const Points& points);

    Sweep* sweep_;
    double target_error_;
    std::deque<Proposal> proposals_;
    std::set<Sizes> chosen_;
    std::set<Sizes> checked_;
    int scattered_seen_ = 0;
    bool is_done_;
};

}  // namespace perfcal::engine
