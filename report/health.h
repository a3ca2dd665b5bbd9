#pragma once

#include "report/wording.h"

namespace perfcal {

// Health checks in words, and in the forms that other programs read.

/// `measured`, `expected` and their ratio, as a table shows them; "-" for what is unknown.
struct CheckFigures {
    std::string measured;
    std::string expected;
    std::string share;
};
CheckFigures figures_of(const HealthCheck& check);

/// Leaves only the checks of the devices that `--device` named, if any, and only the runs that have some.
void keep_devices(std::vector<StoredChecks>& runs, const std::vector<std::string>& devices);

/// Its status, marked if it is ignored.
std::string status_text(const HealthCheck& check);

/// "dgemm on cpu is 12.1 GFlop/s, 26% of the expected 46.0: the BLAS ..."
std::string describe_check(const HealthCheck& check);

/// "degraded: dgemm on cpu, and 2 more"
std::string describe_health(Health health, const std::vector<HealthCheck>& checks);

Json checks_json(const std::vector<HealthCheck>& checks);
std::string checks_junit(const std::string& host, Health health, const std::vector<HealthCheck>& checks);

/// For the text file collector of Prometheus' node exporter. The time is in seconds since 1970.
std::string checks_prometheus(Health health, const std::vector<HealthCheck>& checks, int64_t time_s);

}  // namespace perfcal
