#pragma once

#include "bench/supervisor/child.h"
#include "cli/measuring/series.h"

namespace perfcal {

/// Compiles the series' kernels for their devices on every core, into caches in which their workers find
/// them. What fails, or is not done after `seconds`, is left to those workers.
void compile_ahead(const std::vector<Series*>& all, int cores, double seconds, const Tick& tick);

}  // namespace perfcal
