#pragma once

#include <string>

#include "core/rating.h"

namespace perfcal {

// What NVML and Linux say of a device. Neither needs a context on it, so a card that cannot start still
// tells.

/// Of the card at that PCI address, whoever made it.
Rating rate_card(const std::string& pci_address);

/// Of the host or a card, by its `resource`.
Sensors read_sensors(const std::string& resource);

}  // namespace perfcal
