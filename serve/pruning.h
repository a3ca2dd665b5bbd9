#pragma once

#include <set>

#include "serve/serving.h"

namespace perfcal {

/// The runs without which a model, an open failure or the latest qualification would change. `all` are every
/// series of one host, or every imported one, oldest first.
std::set<int64_t> needed_runs(const std::vector<SeriesResults>& all, const Staleness& staleness);

}  // namespace perfcal
