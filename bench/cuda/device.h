#pragma once

#include "bench/cuda/driver.h"
#include "bench/worker/device.h"

namespace perfcal::cuda {

std::unique_ptr<Device> open_device(const MachineMap& machine, int ordinal);

/// A kernel compiled from source, or a library's host function that launches its own.
std::unique_ptr<Kernel> build_kernel(const Context& context, const Function& function);

}  // namespace perfcal::cuda
