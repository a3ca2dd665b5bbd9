#pragma once

#include "cli/measuring.h"

namespace perfcal {

// How a calibration went.

/// Failures first, then a table of rates, in about a screen.
void print_summary(const engine::Calibration& run, const CommonOptions& common,
                   const CalibrateOptions& options);

Json summary_json(const engine::Calibration& run, const CalibrateOptions& options);

}  // namespace perfcal
