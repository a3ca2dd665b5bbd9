#include "core/transfer.h"

#include "core/backend.h"
#include "core/units.h"

namespace perfcal {

bool is_transfer_name(std::string_view name) {
    return name == all_transfers || from_name<TransferKind>(name);
}

bool is_link(std::string_view codelet) {
    return from_name<TransferKind>(codelet).value_or(TransferKind::d2d) != TransferKind::d2d;
}

CodeletInfo transfer_info(TransferKind kind) {
    constexpr std::array descriptions{
        "host to device, from pinned memory",
        "device to host, into pinned memory",
        "host to device, from pageable memory",
        "device to host, into pageable memory",
        "both ways at once, pinned",
        "within the device's memory",
        "to another device, direct or staged",
    };
    CodeletInfo info;
    info.name = name_of(kind);
    info.description = descriptions.at(static_cast<size_t>(kind));
    info.sizes = {{"bytes", 1, gib, 1}};
    info.bytes = kind == TransferKind::duplex ? "2*bytes" : "bytes";
    return info;
}

std::vector<TransferPath> transfer_paths(TransferKind kind, const DeviceInfo& device,
                                         const Inventory& inventory) {
    const bool is_host = device.identity.backend == host_backend;
    // A copy on the host is one thread's work, so `cpu-all` would only repeat `cpu`.
    if (is_host && !device.is_one_core) return {};
    if (kind == TransferKind::d2d) return {{kind, "local", device.numa_node}};

    std::vector<TransferPath> paths;
    if (kind == TransferKind::peer) {
        for (const auto& other : inventory.devices) {
            if (!is_host && other.identity.backend == device.identity.backend &&
                other.ordinal != device.ordinal) {
                paths.push_back({kind, other.identity.id, device.numa_node, other.ordinal});
            }
        }
        return paths;
    }
    const bool is_pageable = kind == TransferKind::h2d_pageable || kind == TransferKind::d2h_pageable;
    for (const int node : inventory.topology.numa_nodes) {
        // To a core, "the device" is its own NUMA node and "the host" any other.
        if (!is_host || (is_pageable && node != device.numa_node)) {
            paths.push_back({kind, "numa" + std::to_string(node), node});
        }
    }
    return paths;
}

}  // namespace perfcal
