#include "models/health/standing.h"

#include <gtest/gtest.h>

namespace perfcal::test {
namespace {

StoredChecks run_with(RunKind kind, CheckStatus status, const char* device = "cpu") {
    return {{.status = RunStatus::complete, .record = {.host = "node", .kind = kind}},
            {{.device = device, .name = "dgemm", .status = status}}};
}

TEST(Standing, ACalibrationAddsAFindingAndEndsOnlyItsOwn) {
    using enum CheckStatus;
    const auto health = [](const std::vector<StoredChecks>& runs) {
        return standings_of(runs).at("node").health();
    };
    const auto checked = [](CheckStatus status) { return run_with(RunKind::check, status); };
    const auto calibrated = [](CheckStatus status) { return run_with(RunKind::calibration, status); };
    EXPECT_EQ(health({checked(ok), calibrated(low)}), Health::degraded);
    EXPECT_EQ(health({checked(low), calibrated(ok)}), Health::degraded);
    EXPECT_EQ(health({checked(low), calibrated(low), calibrated(ok)}), Health::degraded);
    EXPECT_EQ(health({calibrated(low), calibrated(unknown)}), Health::degraded);
    EXPECT_EQ(health({calibrated(low), calibrated(ok)}), Health::healthy);
    EXPECT_EQ(health({calibrated(low), checked(ok)}), Health::healthy);
    EXPECT_EQ(health({checked(failed), run_with(RunKind::check, ok, "cuda0")}), Health::faulty);
}

}  // namespace
}  // namespace perfcal::test
