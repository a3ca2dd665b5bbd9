#pragma once

#include "engine/device_handle.h"

namespace perfcal::engine {

/// Runs the cell in a process of its own, and checks many executions.
Visit run_alone(Run& run, const Budget& budget, Series& series, const Cell& cell, uint32_t seed);

/// Tries a series' fault again without optimisations and alone, and stores what came of that.
void diagnose(Run& run, const Budget& budget, Series& series);

}  // namespace perfcal::engine
