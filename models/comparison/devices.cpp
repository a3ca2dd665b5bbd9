#include "models/comparison/devices.h"

#include <algorithm>
#include <optional>
#include <set>

#include "core/backend.h"

namespace perfcal {
namespace {

/// Larger is more alike, most telling first; nothing if they cannot be one device.
std::optional<std::array<bool, 5>> correlation(const DeviceIdentity& a, const DeviceIdentity& b) {
    const bool has_same_id = a.id == b.id;
    if (is_imported(a) || is_imported(b) || a.backend == host_backend) {
        return has_same_id ? std::optional(std::array<bool, 5>{}) : std::nullopt;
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

}  // namespace

std::map<std::string, std::string> match_devices(const std::vector<DeviceIdentity>& before,
                                                 const std::vector<DeviceIdentity>& after) {
    struct Candidate {
        std::array<bool, 5> correlation;
        std::string before;
        std::string after;
    };
    std::vector<Candidate> candidates;
    for (const auto& a : before) {
        for (const auto& b : after) {
            if (const auto signs = correlation(a, b)) candidates.push_back({*signs, a.id, b.id});
        }
    }
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::correlation);
    std::map<std::string, std::string> matches;
    std::set<std::string> taken;
    for (const auto& candidate : candidates) {
        if (!matches.contains(candidate.before) && taken.insert(candidate.after).second) {
            matches[candidate.before] = candidate.after;
        }
    }
    return matches;
}

}  // namespace perfcal
