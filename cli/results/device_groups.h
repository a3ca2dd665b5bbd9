#pragma once

#include <string>
#include <vector>

#include "core/device_info.h"

namespace perfcal {

/// Devices of one name and back end, with consecutive numbers, which a table shows as one.
struct DeviceGroup {
    std::vector<const DeviceInfo*> devices;

    /// "cuda0..7"
    std::string label() const;

    /// Its line above the table. Of several devices, it says which is `shown`, such as the "slowest".
    std::string heading(std::string_view shown) const;

    bool has(const std::string& id) const;
};

std::vector<DeviceGroup> group_devices(const std::vector<const DeviceInfo*>& devices);

}  // namespace perfcal
