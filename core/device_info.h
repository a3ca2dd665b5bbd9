#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "core/backend.h"
#include "core/rating.h"

namespace perfcal {

using Properties = std::map<std::string, std::string>;

/// Paths, each with the fingerprint that its file had.
using Fingerprints = std::map<std::string, std::string>;

/// Use these to compare stored fingerprints: format 1 kept only the start of a large library's.
bool is_same_fingerprint(std::string_view a, std::string_view b);
bool have_same_contents(const Fingerprints& a, const Fingerprints& b);  ///< wherever they lie

/// The `resource` of every device that runs on the host's cores.
inline constexpr std::string_view host_resource = "host";

/// How that of a card starts.
inline constexpr std::string_view pci_resource = "pci:";

/// A device's identity. Nothing in it varies by boot.
struct DeviceIdentity {
    std::string id;  ///< "cpu", "cuda0"
    std::string backend;
    std::string name;
    std::string driver;
    std::string resource;  ///< equal for devices that are the same hardware
    Properties hardware;
    Properties software;
    Fingerprints files;  ///< the driver's files, which show later whether the stack has changed

    bool operator==(const DeviceIdentity& other) const {
        const auto described = [](const DeviceIdentity& each) {
            return std::tie(each.id, each.backend, each.name, each.driver, each.resource, each.hardware,
                            each.software);
        };
        return described(*this) == described(other) && have_same_contents(files, other.files);
    }
};

/// Whether the device is one that an import named, with nothing known but its id.
inline bool is_imported(const DeviceIdentity& device) {
    return device.hardware.empty();
}

/// On its cores, as PoCL does too.
inline bool runs_on_host(const DeviceIdentity& device) {
    return device.backend == host_backend || device.resource == host_resource;
}

/// The value of a property; empty if there is none.
inline std::string value_of(const Properties& properties, const std::string& name) {
    const auto found = properties.find(name);
    return found != properties.end() ? found->second : "";
}

/// A CUDA device's compute capability, such as 8.9; 0 for any other.
double capability_of(const DeviceIdentity& device);

/// "1.2.3" of ".../libx.so.1.2.3"; empty if the file's name has none.
std::string version_in_name(const std::filesystem::path& library);

/// A sentence if the driver's library and its kernel module are of different versions; else empty.
std::string driver_mismatch(const DeviceIdentity& device);

/// What a device's memory holds, in bytes. A 0 is unknown.
struct Capacity {
    int64_t total = 0;
    int64_t largest_buffer = 0;

    bool holds(double total_bytes, double largest_bytes) const {
        return (total == 0 || total_bytes <= static_cast<double>(total)) &&
               (largest_buffer == 0 || largest_bytes <= static_cast<double>(largest_buffer));
    }
};

/// What a back end reports of a device.
struct DeviceInfo {
    DeviceIdentity identity;
    int ordinal = 0;                   ///< its place in the back end's list
    int64_t memory_bytes = 0;          ///< the most that one cell may allocate on it
    bool has_lazy_loading = false;     ///< a kernel's first launch may compile or load code
    bool is_one_core = false;          ///< the other cores are free to be loaded
    int numa_node = 0;                 ///< the host memory nearest to it
    bool compiles_in_context = false;  ///< each process that compiles for it takes some of its memory
    bool is_exclusive = false;         ///< its card takes one process at a time
    int64_t largest_group = 0;         ///< in threads; 0 if it has no groups
    Capacity capacity;
    Rating rating;
};

/// A back end, or one of its drivers, that cannot be used.
struct Unavailable {
    std::string backend;
    std::string reason;
    std::string remedy;
    bool is_broken = false;  ///< its driver or its hardware is there, and does not work
};

/// The part of the machine that this job may use.
struct Topology {
    int packages = 0;
    int cores = 0;
    int threads = 0;
    std::vector<int> numa_nodes;
    Properties caches;  ///< "L2" to "16 x 2 MiB"
};

struct Inventory {
    Topology topology;
    std::vector<DeviceInfo> devices;
    std::vector<Unavailable> unavailable;
};

}  // namespace perfcal
