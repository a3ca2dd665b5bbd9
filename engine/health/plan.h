#pragma once

#include "engine/health/ladder.h"

namespace perfcal::engine {

// What a check runs on each device.

/// The words that select it: the rated built-ins by their manifests, and every transfer.
std::vector<std::string> checked_codelets();

/// Leaves of each rated built-in one variant on each device: the vendor's library, where there is one.
void drop_other_variants(std::deque<Series>& all);

struct PlannedTest {
    std::string name;
    const RatedCodelet* rated = nullptr;  ///< null if only its results count
    std::vector<Series*> ways;
    SizeLimits limits;
};

/// For one device's series, in the order in which they are shown.
std::vector<PlannedTest> plan_tests(const DeviceInfo& device, const std::vector<Series*>& members);

/// Of the checks that any machine may have; `peer` stands for those of every peer.
std::vector<std::string> check_names();

}  // namespace perfcal::engine
