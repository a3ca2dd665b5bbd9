#include "models/comparison/devices.h"

#include <algorithm>
#include <optional>

#include "core/backend.h"

namespace perfcal {
namespace {

using Signs = std::array<bool, 5>;  // of being one device, the most telling first

/// Nothing if they cannot be one device.
std::optional<Signs> similarity(const DeviceIdentity& a, const DeviceIdentity& b) {
    const bool has_same_id = a.id == b.id;
    if (is_imported(a) || is_imported(b) || a.backend == host_backend) {
        return has_same_id ? std::optional(Signs{}) : std::nullopt;
    }
    const bool is_on_host = a.resource == host_resource;
    if (a.backend != b.backend || is_on_host != (b.resource == host_resource)) return std::nullopt;
    const auto share = [&](const char* key) {
        return !value_of(a.hardware, key).empty() && value_of(a.hardware, key) == value_of(b.hardware, key);
    };
    // Drivers make a processor's UUID up.
    const std::array signs{share("uuid") && !is_on_host, share("pci"), a.name == b.name,
                           is_on_host && share("cores"), has_same_id};
    return is_on_host || std::ranges::count(signs, true) != 0 ? std::optional(signs) : std::nullopt;
}

/// For each of the first devices, the most similar of the others that no better pair has taken, or null.
template <class Similarity>
std::vector<const DeviceIdentity*> pair_up(const std::vector<DeviceIdentity>& firsts,
                                           const std::vector<DeviceIdentity>& others,
                                           Similarity similarity_of) {
    std::multimap<Signs, std::pair<size_t, const DeviceIdentity*>, std::greater<>> pairs;
    for (size_t place = 0; place < firsts.size(); ++place) {
        for (const auto& other : others) {
            if (const auto signs = similarity_of(firsts[place], other))
                pairs.emplace(*signs, std::pair(place, &other));
        }
    }
    std::vector<const DeviceIdentity*> matches(firsts.size());
    for (const auto& [signs, pair] : pairs) {
        if (matches[pair.first] == nullptr && std::ranges::count(matches, pair.second) == 0)
            matches[pair.first] = pair.second;
    }
    return matches;
}

}  // namespace

std::map<std::string, std::string> match_devices(const std::vector<DeviceIdentity>& before,
                                                 const std::vector<DeviceIdentity>& after) {
    const auto found = pair_up(before, after, similarity);
    std::map<std::string, std::string> ids;
    for (size_t i = 0; i < found.size(); ++i) {
        if (found[i] != nullptr) ids[before[i].id] = found[i]->id;
    }
    return ids;
}

std::vector<const DeviceIdentity*> match_present_devices(const std::vector<DeviceIdentity>& present,
                                                         const std::vector<DeviceIdentity>& measured) {
    return pair_up(present, measured, [](const DeviceIdentity& now, const DeviceIdentity& then) {
        const Signs signs{then.driver == now.driver,
                          value_of(then.hardware, "pci") == value_of(now.hardware, "pci"), then.id == now.id};
        return then.backend == now.backend && then.name == now.name ? std::optional(signs) : std::nullopt;
    });
}

}  // namespace perfcal
