#pragma once

#include "models/comparison/comparison.h"

namespace perfcal {

// How the two sides differ, apart from their results. These need the comparison's devices and series paired.

/// Other hardware, changed sources, unverified imports, reused labels, and a driver at odds with itself.
std::vector<std::string> find_caveats(const RunComparison& comparison);

/// Those of them that could explain a change: other hardware, sources or parameters.
std::vector<std::string> find_other_causes(const RunComparison& comparison);

/// A change that several devices share is listed once.
std::vector<Difference> find_stack_changes(const RunComparison& comparison);

/// What the compiler made of a kernel, such as its registers.
std::vector<Difference> find_code_changes(const SeriesChange& pair);

/// Whether two systems differ in something that sets the speed of the host's cores.
bool may_change_host_speed(const Properties& before, const Properties& after);

}  // namespace perfcal
