#include "bench/worker/sensors.h"

#include "bench/worker/nvml.h"
#include "core/device_info.h"
#include "host/hardware.h"

namespace perfcal {

Rating rate_card(const std::string& pci_address) {
    const Nvml nvml(pci_address);
    Rating rating = nvml.rating();
    // A part of a card shares the link with the other parts, unseen.
    rating.is_path_hidden = nvml.is_partitioned() || !is_pci_path_visible(pci_address);
    if (!rating.link.is_known() && !rating.is_path_hidden)
        rating.link = pcie_link(pci_address, LinkState::best);
    return rating;
}

Sensors read_sensors(const std::string& resource) {
    if (resource == host_resource) return {.uncorrected_errors = uncorrected_memory_errors()};
    const std::string address =
        resource.starts_with(pci_resource) ? resource.substr(pci_resource.size()) : "";
    Sensors sensors = Nvml(address).sensors();
    if (!sensors.link.is_known() && is_pci_path_visible(address))
        sensors.link = pcie_link(address, LinkState::current);
    return sensors;
}

}  // namespace perfcal
