#pragma once

#include "bench/worker/fixture.h"

namespace perfcal {

/// Whether the kernel is much faster on an input that it has just seen than on a new one, with both written
/// the same way. A processor learns the branches of a small input, and real tasks never give it that chance.
/// The fixture must be able to draw inputs, and is left with its usual ones.
bool memorises_inputs(Fixture& fixture, Device& device, const Announce& announce);

}  // namespace perfcal
