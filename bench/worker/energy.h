#pragma once

#include <functional>
#include <optional>
#include <string>

namespace perfcal {

/// A count of the energy that a device has used.
struct EnergyCounter {
    /// From some origin, and nothing if a reading fails. Empty if there is no counter that can be read.
    std::function<std::optional<double>()> joules;
    std::string absence;  ///< then why not, with the remedy

    double settling_s = 0;  ///< how long it takes to follow a change of load
    double window_s = 0;    ///< the least time to average over
};

/// RAPL's, of every package and its memory, under $PERFCAL_POWERCAP or /sys/class/powercap.
EnergyCounter host_energy_counter();

/// Mean watts while `work` is done again and again; nothing if the counter fails or stands still.
std::optional<double> measure_power(const EnergyCounter& counter, const std::function<void()>& work);

}  // namespace perfcal
