#pragma once

#include "core/health.h"
#include "models/health/expected.h"

namespace perfcal {

/// One visit to a rated codelet, with its results checked.
struct RateTrial {
    double at_s = 0;
    double time_us = 0;  ///< these two are of its fastest sample, as a disturbance only adds time
    double rate = 0;
    double usual_rate = 0;  ///< of its median sample
    double clock_mhz = 0;   ///< counted during the fastest; 0 if unknown
    bool is_disturbed = false;
};

/// 0 if all were disturbed.
double best_rate(const std::vector<RateTrial>& trials);

/// A check that another program kept from being made.
HealthCheck prevented_by_others(HealthCheck check);

struct RateEvidence {
    const RatedCodelet& rated;
    const DeviceInfo& device;
    std::vector<RateTrial> trials;  ///< at one size, in order; at least one
    Peaks peaks;
    std::vector<double> twins;  ///< the best rates of the node's identical devices
};

struct RateJudgement {
    HealthCheck check;
    bool wants_more = false;  ///< trials, which might change it
};

/// A fault slows every trial, and noise only some, so the best one counts.
RateJudgement judge_rate(const RateEvidence& evidence);

/// From a calibration, which did not seek the device's best: only a gross shortfall is `low`. It shows the
/// usual rate and judges the other. Nothing if it has no expected value.
std::optional<HealthCheck> judge_calibrated_rate(const RatedCodelet& rated, const DeviceInfo& device,
                                                 const RateTrial& trial, const Peaks& peaks);

}  // namespace perfcal
