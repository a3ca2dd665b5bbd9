#pragma once

#include "cli/measuring/visitor.h"

namespace perfcal {

/// A cell at sizes that the user or a failure chose: checked in full, unless that would take seconds.
Cell chosen_cell(const Series& series, const Sizes& sizes);

/// Runs the cell in a process of its own, and checks many executions.
Visit run_alone(Visitor& visitor, Series& series, const Cell& cell, uint32_t seed);

/// Says whether the series builds and passes with its compiler's optimisations off; empty if it has no
/// source, or the failure is not its source's.
std::string try_unoptimised(Visitor& visitor, const Series& series, const Failure& failure, const Cell& cell,
                            uint32_t seed);

}  // namespace perfcal
