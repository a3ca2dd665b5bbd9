#pragma once

#include "engine/sizes/sweep.h"

namespace perfcal::engine {

/// The sizes that a qualification may take from a codelet's ranges. They are the same in every run.
struct QualificationSizes {
    explicit QualificationSizes(const Sweep& sweep);

    /// A small awkward size, then steps of about sixteen times the work that end at the largest.
    std::deque<Sizes> main;

    /// Awkward sizes between those, for when time is left.
    std::deque<Sizes> between;

    /// Sizes with less data time only the launch, as the first does. They are steps, and not worth repeating.
    double negligible_bytes = 0;
};

}  // namespace perfcal::engine
