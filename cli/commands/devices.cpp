#include "cli/output.h"
#include "core/json.h"
#include "core/text.h"
#include "engine/executor.h"
#include "host/machine.h"

namespace perfcal {
namespace {

/// The other ids of the same hardware.
std::vector<std::string> same_hardware(const DeviceIdentity& device, const Inventory& inventory) {
    std::vector<std::string> ids;
    for (const auto& other : inventory.devices) {
        if (other.identity.resource == device.resource && other.identity.id != device.id) {
            ids.push_back(other.identity.id);
        }
    }
    return ids;
}

void print_as_json(const Inventory& inventory) {
    Json devices = Json::array();
    for (const auto& device : inventory.devices) {
        const DeviceIdentity& identity = device.identity;
        devices.push_back({{"id", identity.id},
                           {"backend", identity.backend},
                           {"name", identity.name},
                           {"driver", identity.driver},
                           {"numa_node", device.numa_node},
                           {"shares_hardware_with", same_hardware(identity, inventory)},
                           {"hardware", identity.hardware},
                           {"software", identity.software}});
    }
    const auto& [packages, cores, threads, numa_nodes, caches] = inventory.topology;
    print_json({{"devices", devices},
                {"unavailable", unavailable_json(inventory.unavailable)},
                {"host", host_name()},
                {"topology",
                 {{"packages", packages},
                  {"cores", cores},
                  {"threads", threads},
                  {"numa_nodes", numa_nodes},
                  {"caches", caches}}}});
}

void print_device(const DeviceInfo& device, const Inventory& inventory) {
    const DeviceIdentity& identity = device.identity;
    print_line(fmt::format("\n{:<9} {}", identity.id, identity.name));
    const auto print_property = [&](const std::string& name, const std::string& value) {
        if (!value.empty()) print_line(fmt::format("  {:<15} {}", name, value));
    };
    print_property("driver", identity.driver);
    for (const auto* properties : {&identity.hardware, &identity.software}) {
        for (const auto& [name, value] : *properties) {
            if (name != "model" && value != identity.driver) print_property(name, value);
        }
    }
    if (inventory.topology.numa_nodes.size() > 1) {
        print_property("numa_node", std::to_string(device.numa_node));
    }
    print_property("same hardware", join(same_hardware(identity, inventory), ", "));
}

}  // namespace

ExitStatus run_devices(const CommonOptions& common) {
    const Inventory inventory = engine::make_host_executor()->find_devices({}, false, {});
    if (common.json) {
        print_as_json(inventory);
        return ExitStatus::ok;
    }
    const Topology& topology = inventory.topology;
    std::string caches;
    for (const auto& [level, size] : topology.caches) caches += fmt::format("; {} {}", level, size);
    print_line(fmt::format("{}: packages {}, NUMA nodes {}, cores {}, threads {}{}", host_name(),
                           topology.packages, topology.numa_nodes.size(), topology.cores, topology.threads,
                           caches));
    for (const auto& device : inventory.devices) print_device(device, inventory);
    for (const auto& [backend, reason, remedy, is_broken] : inventory.unavailable) {
        print_line(fmt::format("\n{:<9} unavailable: {}\n  to fix: {}", backend, reason, remedy));
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
