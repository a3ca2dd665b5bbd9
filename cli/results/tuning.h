#pragma once

#include "cli/output.h"
#include "engine/tuning/tuners.h"

namespace perfcal {

// How tuning went.

/// `best`, `trace`, `results` and `untuned`.
Json tuning_json(const engine::Tunings& tunings);

void print_tuning(const engine::Tunings& tunings);

}  // namespace perfcal
