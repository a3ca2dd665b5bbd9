#pragma once

#include "cli/measuring.h"

namespace perfcal {

// What a calibration says beside its rates: what was current, what is in doubt, energy, and where the time
// went.

void print_notes(const engine::Calibration& run, const CalibrateOptions& options);

/// The same of one series, as keys of its result.
Json notes_json(const engine::Series& series, const CalibrateOptions& options);

/// Whether energy was asked for, and some codelet has no model of it.
bool lacks_energy(const engine::Calibration& run, const CalibrateOptions& options);

void print_timings(const ActivityTimes& activity_times);
Json timings_json(const ActivityTimes& activity_times);

}  // namespace perfcal
