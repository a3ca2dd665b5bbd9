#pragma once

#include "bench/opencl/runtime.h"
#include "bench/worker/device.h"

namespace perfcal::opencl {

std::unique_ptr<Device> open_device(const MachineMap& machine, int ordinal);

/// Kernels, or host functions that queue their own.
std::unique_ptr<Kernel> build_kernel(Context& context, const Program& program, const Call& call);

/// Leaves the program in the driver's own cache.
void compile_ahead(int ordinal, const Properties& hardware, const Program& program);

}  // namespace perfcal::opencl
