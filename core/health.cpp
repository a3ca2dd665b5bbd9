#include "core/health.h"

#include <algorithm>

namespace perfcal {

Health health_of(const HealthCheck& check) {
    if (check.is_finding()) return check.status == CheckStatus::failed ? Health::faulty : Health::degraded;
    return check.was_prevented && !check.is_ignored ? Health::incomplete : Health::healthy;
}

Health health_of(const std::vector<HealthCheck>& checks, bool is_finished) {
    Health worst = is_finished && !checks.empty() ? Health::healthy : Health::incomplete;
    for (const auto& check : checks) worst = std::max(worst, health_of(check));
    return worst;
}

}  // namespace perfcal
