#pragma once
#include <cmath>

#include "core/recorded_space.h"
#include "engine/search/search.h"

namespace perfcal::tune {

/// Searches a recorded space as a live one is searched: a time is seen only once it has been paid for.
class Replay {
public:
    /// The recording must outlive it.
    explicit Replay(const RecordedSpace& recording);

    /// Fewer than `evaluations` only if the space has no more, or `seconds` have passed.
    std::vector<Evaluation> run(Strategy strategy, uint64_t seed, size_t evaluations,
                                double seconds = INFINITY) const;

    const Space& space() const { return space_; }

private:
    const RecordedSpace& recording_;
    Space space_;
};

}  // namespace perfcal::tune
