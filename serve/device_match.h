#pragma once

#include <algorithm>
#include <tuple>

#include "core/device_info.h"

namespace perfcal {

/// For each present device, the measured one that it is, or null. An id alone does not tell, since a driver
/// that is added or hidden moves the ids after it. Twins go by their driver, their slot and then their id.
inline std::vector<const DeviceIdentity*> match_devices(const std::vector<DeviceIdentity>& present,
                                                        const std::vector<DeviceIdentity>& measured) {
    struct Pair {
        std::tuple<bool, bool, bool> correlation;
        size_t place;
        const DeviceIdentity* measured;
    };
    std::vector<Pair> pairs;
    for (size_t place = 0; place < present.size(); ++place) {
        const DeviceIdentity& now = present[place];
        for (const auto& then : measured) {
            if (then.backend != now.backend || then.name != now.name) continue;
            const bool is_same_slot = value_of(then.hardware, "pci") == value_of(now.hardware, "pci");
            pairs.push_back({{then.driver == now.driver, is_same_slot, then.id == now.id}, place, &then});
        }
    }
    std::ranges::stable_sort(pairs, std::greater{}, &Pair::correlation);
    std::vector<const DeviceIdentity*> matches(present.size());
    for (const auto& pair : pairs) {
        if (matches[pair.place] == nullptr && std::ranges::count(matches, pair.measured) == 0)
            matches[pair.place] = pair.measured;
    }
    return matches;
}

}  // namespace perfcal
