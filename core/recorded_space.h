#pragma once

#include <map>

#include "core/codelet.h"

namespace perfcal {

/// Configurations whose times somebody has measured.
struct RecordedSpace {
    std::vector<Tunable> tunables;

    /// By the place of each tunable's value in its list. A configuration that failed has no time.
    std::map<std::vector<int>, std::optional<double>> times_us;
};

}  // namespace perfcal
