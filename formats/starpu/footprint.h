#pragma once

#include "spec/application.h"

namespace perfcal::starpu {

/// The hash of its buffers' shapes under which StarPU keeps a task's history, at these of the application's
/// sizes.
uint32_t footprint_of(const Application::Task& task, std::span<const double> values);

/// The size that StarPU's regressions take.
int64_t size_of(const Application::Task& task, std::span<const double> values);

// The steps of that hash. Each is linear over the bits of its arguments, apart from the interface.

/// A variable's one side is its bytes. Those that an interface lacks are ignored.
using Sides = std::array<uint32_t, 3>;

uint32_t hash_of_buffer(Interface interface, const Sides& sides);

/// A task's footprint starts at 0, and takes its buffers in turn.
uint32_t footprint_after(uint32_t footprint, uint32_t buffer_hash);
uint32_t footprint_before(uint32_t footprint, uint32_t buffer_hash);

/// Of a task whose model has a `size_base`.
uint32_t footprint_of_size(int64_t size);

}  // namespace perfcal::starpu
