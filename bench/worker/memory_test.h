#pragma once

#include "bench/protocol/messages.h"
#include "bench/worker/workspace.h"

namespace perfcal {

/// Takes the device's free memory, fills all of it, and only then reads it back; then the same with every bit
/// inverted. No two words are alike, so two addresses that share a cell show too. Throws `Fault`.
void test_memory(Workspace& workspace, const MemoryJob& job, uint64_t seed, const Announce& announce,
                 Measured& result);

}  // namespace perfcal
