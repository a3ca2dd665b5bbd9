#pragma once

#include <filesystem>

#include "core/rating.h"

namespace perfcal {

// What Linux tells an ordinary user of the hardware. A 0 is unknown. `root` holds `sys`, `proc` and `run`.

/// Of the widest vectors that the processor multiplies.
int vector_bits();

/// The clock that the processor promises to hold under load.
double base_clock_mhz(int thread, const std::filesystem::path& root = "/");

/// The peak of all memory channels that have a module, from the firmware's table as udev publishes it.
double memory_channels_gb_per_s(const std::filesystem::path& root = "/");

/// In host memory, since the boot.
std::optional<int64_t> uncorrected_memory_errors(const std::filesystem::path& root = "/");

/// The lowest generation and width on the way from the processor to the card at that PCI address.
enum class LinkState { best, current };
PcieLink pcie_link(const std::string& address, LinkState state, const std::filesystem::path& root = "/");

/// Whether that way is a real one, and can be seen.
bool is_pci_path_visible(const std::string& address, const std::filesystem::path& root = "/");

}  // namespace perfcal
