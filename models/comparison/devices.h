#pragma once

#include "core/device_info.h"

namespace perfcal {

/// From the id of each device that is still there to the id that it has now. Ids shift and drivers rename
/// devices, so UUIDs count first, then PCI addresses, then the hardware, and the id last.
std::map<std::string, std::string> match_devices(const std::vector<DeviceIdentity>& before,
                                                 const std::vector<DeviceIdentity>& after);

/// Whether the device is one that an import named, with nothing known but its id.
bool is_imported(const DeviceIdentity& device);

/// The value of a property; empty if there is none.
std::string value_of(const Properties& properties, const std::string& name);

}  // namespace perfcal
