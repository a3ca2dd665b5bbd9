#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace perfcal {

// What hardware says of itself. A 0 is unknown.

struct PcieLink {
    int generation = 0;
    int width = 0;  ///< in lanes

    bool is_known() const { return generation > 0 && width > 0; }
};

/// What a device is built to do.
struct Rating {
    int multiprocessors = 0;
    double clock_mhz = 0;  ///< a GPU's boost clock, or a processor's base clock
    int fp32_per_fp64 = 0;
    int vector_bits = 0;  ///< a processor's
    double memory_gb_per_s = 0;
    int memory_bus_bits = 0;  ///< a GPU's
    PcieLink link;            ///< the best that the card and its slot can do

    /// A virtual machine does not show which sockets and shared switches lie between a card and host memory.
    bool is_path_hidden = false;

    bool shares_host_memory = false;
};

/// One that is up.
struct NvLink {
    std::string peer;  ///< the `resource` at its other end; empty for a switch
    double gb_per_s = 0;
};

/// A device's state at one moment.
struct Sensors {
    double clock_mhz = 0;
    double celsius = 0;
    double watts = 0;
    double power_cap_w = 0;
    double default_power_cap_w = 0;

    // Why its clock is held down.
    bool is_at_power_cap = false;
    bool is_hot = false;
    bool is_braked = false;  ///< by a signal from its board or its power supply

    PcieLink link;
    std::vector<NvLink> nvlinks;

    std::optional<int64_t> uncorrected_errors;  ///< in its memory, since its driver was loaded
    std::optional<int64_t> remapped_rows;       ///< or retired pages
    bool is_remapping_pending = false;
    bool has_remapping_failed = false;
};

}  // namespace perfcal
