#pragma once

#include "engine/health/host_loop.h"

namespace perfcal::engine {

/// The peaks of each of the host's devices that has a matrix product to measure.
using HostPeaks = std::map<std::pair<const DeviceInfo*, HostLoop::Kind>, double>;
HostPeaks measure_host_peaks(Run& run);

/// Each rated codelet's best variant at the largest size measured, beside its expected rate.
std::vector<HealthCheck> judge_calibrated_rates(const Run& run, const HostPeaks& peaks);

}  // namespace perfcal::engine
