#pragma once

#include "bench/worker/fixture.h"

namespace perfcal {

/// The one sampling loop. Runs the fixture and checks it, times it on each clock in each cache state, then
/// runs and checks it again, for faults that only show once a kernel has run before. Adds to `result`.
void measure(Fixture& fixture, Device& device, const Sampling& sampling, const Announce& announce,
             Measured& result);

/// Whether the samples pin their median down to within `precision`.
bool has_converged(const Timing& timing, double precision);

}  // namespace perfcal
