#pragma once

#include "cli/output.h"
#include "cli/tuning/workshop.h"

namespace perfcal {

// How tuning went.

/// `best`, `trace`, `results` and `untuned`.
Json tuning_json(const Workshop& workshop);

void print_tuning(const Workshop& workshop);

/// A finding if some variant has no configuration that works, and incomplete if one was not tuned.
ExitStatus tuning_status(const Workshop& workshop);

}  // namespace perfcal
