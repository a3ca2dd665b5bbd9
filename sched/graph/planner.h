#pragma once

#include "sched/graph/list_scheduler.h"

namespace perfcal {

/// The shortest of HEFT's schedule and a few others. HEFT is greedy: it may start a critical task on a slow
/// core, or give one task all the cores when each had work. The others rank tasks by their least time, and
/// keep to some kinds of device.
Schedule plan(const Workload& workload);

}  // namespace perfcal
