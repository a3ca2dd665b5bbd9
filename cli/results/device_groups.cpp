#include "cli/results/device_groups.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/backend.h"
#include "report/wording.h"

namespace perfcal {

std::string DeviceGroup::label() const {
    return devices[0]->identity.id + (devices.size() > 1 ? fmt::format("..{}", devices.back()->ordinal) : "");
}

std::string DeviceGroup::heading(std::string_view shown) const {
    return device_line(label(), devices[0]->identity) +
           (devices.size() > 1 ? fmt::format(" (the {} is shown)", shown) : "");
}

bool DeviceGroup::has(const std::string& id) const {
    return std::ranges::any_of(devices, [&](const DeviceInfo* each) { return each->identity.id == id; });
}

std::vector<DeviceGroup> group_devices(const std::vector<const DeviceInfo*>& devices) {
    std::vector<DeviceGroup> groups;
    for (const DeviceInfo* device : devices) {
        const DeviceInfo* last = groups.empty() ? nullptr : groups.back().devices.back();
        if (last == nullptr || last->identity.backend != device->identity.backend ||
            last->identity.name != device->identity.name || last->ordinal + 1 != device->ordinal ||
            device->identity.backend == host_backend)
            groups.emplace_back();
        groups.back().devices.push_back(device);
    }
    return groups;
}

}  // namespace perfcal
