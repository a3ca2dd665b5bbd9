#pragma once

#include "bench/worker/machine_map.h"

namespace perfcal {

// These act on the OpenMP and OpenBLAS that a library from `dlopen` uses, if any.

void size_thread_pools(void* library, int threads);

/// Gives each of their helpers a core of its own, and leaves the measuring core to the caller. Left to the
/// system, two may wake on one core, and each then waits for the other to stop spinning: a millisecond a
/// call. OpenMP's own binding would also pin the caller, and so confine every thread that it starts to its
/// core. Helpers that OpenMP starts anew, after a kernel has shrunk its team, are not pinned.
void spread_thread_pools(void* library, const MachineMap& machine);

}  // namespace perfcal
