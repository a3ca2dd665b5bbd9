#pragma once

#include "core/device_info.h"

namespace perfcal {

/// From the id of each device that is still there to the id that it has now. Ids shift and drivers rename
/// devices, so UUIDs count first, then PCI addresses, then the hardware, and the id last.
std::map<std::string, std::string> match_devices(const std::vector<DeviceIdentity>& before,
                                                 const std::vector<DeviceIdentity>& after);

/// For each present device, the measured one that it is, or null. An id alone does not tell, since a driver
/// that is added or hidden moves the ids after it. Identical ones go by their driver, their slot and then
/// their id.
std::vector<const DeviceIdentity*> match_present_devices(const std::vector<DeviceIdentity>& present,
                                                         const std::vector<DeviceIdentity>& measured);

}  // namespace perfcal
