#pragma once

#include "core/device_info.h"

namespace perfcal {

/// From the id of each device that is still there to the id that it has now. Ids shift and drivers rename
/// devices, so UUIDs count first, then PCI addresses, then the hardware, and the id last.
std::map<std::string, std::string> match_devices(const std::vector<DeviceIdentity>& before,
                                                 const std::vector<DeviceIdentity>& after);

}  // namespace perfcal
