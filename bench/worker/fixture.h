#pragma once

#include <functional>
#include <memory>

#include "bench/protocol/messages.h"
#include "bench/worker/device.h"

namespace perfcal {

/// A kernel or a copy with its data in place: what the sampling loop runs, times and checks.
class Fixture {
public:
    virtual ~Fixture() = default;

    /// Puts every output in its starting state, so that the next execution has all the work to do.
    virtual void reset_outputs() = 0;

    /// Throws `Fault` if the one execution since `reset_outputs` went wrong; else records how it was checked.
    virtual void verify(Measured& result) = 0;

    /// Queues what puts the buffers of an in-place kernel back; empty for any other work.
    std::function<void()> restore;

    /// Optional: puts other random inputs in place, the same for the same number. Number 0 are the usual
    /// ones.
    std::function<void(uint64_t)> draw_inputs;

    Launch launch;
    std::vector<Region> device_buffers;

    /// False for work that events on one queue would not cover.
    bool has_device_time = true;

    /// For a library's calls, which may overlap each other on the device as no lone task's would.
    bool is_timed_singly = false;

    /// The first execution after a check is no sample. A copy into memory that many cores have just read
    /// takes up to ten times as long, while their caches give it up.
    bool is_slow_after_a_check = false;

    /// Optional: starts background work that lasts as long as the object returned.
    std::function<std::shared_ptr<void>()> start_load;
};

/// The one sampling loop. Runs the fixture and checks it, times it on each clock in each cache state, then
/// runs and checks it again, for faults that only show once a kernel has run before. Adds to `result`.
void measure(Fixture& fixture, Device& device, const Sampling& sampling, const Announce& announce,
             Measured& result);

}  // namespace perfcal
