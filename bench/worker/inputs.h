#pragma once

#include "bench/protocol/messages.h"
#include "bench/worker/patterns.h"

namespace perfcal {

/// A buffer on the host for each of a call's arguments; empty where there is none.
using HostBuffers = std::vector<std::span<std::byte>>;

/// Throws `SkipSize` if the file is too short.
void read_data(const DataFile& file, std::span<std::byte> buffer);

/// What the argument at that place is filled with, before any init function runs.
Pattern input_pattern(const Argument& argument, size_t place, uint64_t seed);

/// Gives the buffers their starting contents and runs the init function. An integer buffer that this changes
/// keeps its usual values, whatever its width.
void make_inputs(const KernelJob& job, uint64_t seed, const HostBuffers& buffers);

/// Runs the reference alone, on buffers with unmapped memory on either side, so that an index that leaves one
/// is a crash. Throws `Fault` if a real output is not finite.
void try_reference(const KernelJob& job, uint64_t seed, const std::function<void(Phase)>& announce);

}  // namespace perfcal
