#pragma once

#include "bench/worker/device.h"

namespace perfcal::cuda {

std::unique_ptr<Device> open_device(const MachineMap& machine, int ordinal);

}  // namespace perfcal::cuda
