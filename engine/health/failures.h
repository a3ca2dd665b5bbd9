#pragma once

#include "core/health.h"
#include "core/measurement.h"

namespace perfcal::engine {

// What becomes of a check whose work did not end in a measurement.

/// `description` says what failed and how. A fault of the machine is `failed`. One of a compiler, a reference
/// or a manifest would be on every node at once, and only prevents the check.
HealthCheck judge_failure(HealthCheck check, const Failure& failure, const std::string& description);

HealthCheck judge_skip(HealthCheck check, const Skipped& skipped);

/// Of a check that the run never came to.
HealthCheck not_reached(HealthCheck check);

}  // namespace perfcal::engine
