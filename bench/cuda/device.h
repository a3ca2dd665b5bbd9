#pragma once

#include "bench/cuda/driver.h"
#include "bench/worker/device.h"

namespace perfcal::cuda {

std::unique_ptr<Device> open_device(const MachineMap& machine, int ordinal);

/// Kernels, and host functions that launch their own.
std::unique_ptr<Kernel> build_kernel(const Context& context, const Program& program);

}  // namespace perfcal::cuda
