#pragma once

#include "bench/worker/device.h"

namespace perfcal::opencl {

std::unique_ptr<Device> open_device(const MachineMap& machine, int ordinal);

}  // namespace perfcal::opencl
