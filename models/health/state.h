#pragma once

#include "models/health/rates.h"

namespace perfcal {

// Checks of what a device's sensors say, and of how it bears a load.

/// Its memory's errors and, of a card, its remapped rows and its power cap.
std::vector<HealthCheck> judge_sensors(const DeviceInfo& device, const Sensors& sensors);

/// Its width and generation. A link rests at a lower speed, so `busiest` is the best seen after a copy.
std::vector<HealthCheck> judge_link(const DeviceInfo& device, const PcieLink& busiest);

/// How many are up, beside the most on any identical card; nothing if none has any.
std::optional<HealthCheck> judge_nvlinks(const DeviceInfo& device, size_t count, size_t most_of_twins);

/// The highest clock that any work ran at; 0 if none could be counted.
HealthCheck judge_clock(const DeviceInfo& device, double megahertz);

struct LoadReading {
    RateTrial trial;  ///< its time counts from the start of the load
    Sensors sensors;
};

/// The rate at the load's end and, if the sensors have it, the clock. `late_s` is when its end begins, and
/// `burst_rate` that of the same work on a rested device, or 0 if that was disturbed. Needs at least one
/// reading.
std::vector<HealthCheck> judge_load(const DeviceInfo& device, const std::vector<LoadReading>& readings,
                                    double late_s, double burst_rate);

}  // namespace perfcal
