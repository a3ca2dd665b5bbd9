#pragma once

#include "core/records.h"

namespace perfcal {

/// What one host's runs say of its health now.
struct Standing {
    std::vector<HealthCheck> checks;
    std::optional<StoredRun> last_check;  ///< nothing if it has only been calibrated

    Health health() const {
        return health_of(checks, !last_check || last_check->status == RunStatus::complete);
    }
};

/// By host; the runs come oldest first. A check replaces all that was known of its devices, but for the
/// findings that it could not look at again. A calibration is far less strict, so it can add a finding and
/// never ends a check's.
std::map<std::string, Standing> standings_of(const std::vector<StoredChecks>& runs);

}  // namespace perfcal
