#pragma once

#include "bench/opencl/runtime.h"
#include "bench/worker/device.h"

namespace perfcal::opencl {

std::unique_ptr<Device> open_device(const MachineMap& machine, int ordinal);

/// A kernel compiled from source, or a library's host function that queues its own.
std::unique_ptr<Kernel> build_kernel(Context& context, const Function& function, const Call& call);

/// Leaves the program in the driver's own cache.
void compile_ahead(int ordinal, const Properties& hardware, const Function& function);

}  // namespace perfcal::opencl
