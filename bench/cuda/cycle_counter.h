#pragma once

#include "bench/cuda/driver.h"

namespace perfcal::cuda {

/// Finds the clock that queued work ran at, from the multiprocessors' cycle counts before and after it.
class CycleCounter {
public:
    explicit CycleCounter(const Context& context);

    /// Queue these around the work.
    void start();
    void stop() { stamp(1); }

    /// The mean of all multiprocessors, whose clocks differ a little; ask once the stream has finished.
    double megahertz() const;

private:
    struct Stamp {
        int64_t cycles;
        int64_t nanoseconds;
    };

    void stamp(size_t half);

    const Context& context_;
    CUfunction kernel_;
    PinnedMemory memory_;
    Stamp* stamps_;  ///< by multiprocessor, before and then after
};

}  // namespace perfcal::cuda
