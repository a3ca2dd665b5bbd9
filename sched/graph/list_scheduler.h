#pragma once

#include "core/task_graph.h"
#include "sched/placement/platform.h"

namespace perfcal {

/// A linked graph, and what its tasks cost on a platform.
struct CostedGraph {
    const TaskGraph& graph;
    const Platform& platform;
    int cores = 1;  ///< how many tasks `cpu` runs at once

    /// For each kind of task, each device's time, or `never`. Each kind has some device, and all its links.
    std::vector<std::vector<double>> compute_us;
};

struct Schedule {
    struct Run {
        uint32_t device = 0;
        uint32_t core = 0;
        double start_us = 0;
        double duration_us = 0;
    };

    struct Copy {
        uint32_t channel = 0;
        uint32_t task = 0;  ///< that it is made for
        int64_t bytes = 0;
        double start_us = 0;
        double duration_us = 0;
    };

    void delay(double time_us);

    std::vector<Run> runs;  ///< one for each task
    std::vector<Copy> copies;
    double makespan_us = 0;
};

/// Gives each task in turn the place, in a gap or at the end, where it finishes first. `order` has each task
/// after those that it waits for; `compute_us` stands in for the graph's own.
Schedule schedule_in_order(const CostedGraph& costed, const std::vector<std::vector<double>>& compute_us,
                           const std::vector<uint32_t>& order);

/// The shortest of HEFT's schedule and a few others. HEFT is greedy: it may start a critical task on a slow
/// core, or give one task all the cores when each had work. The others rank tasks by their least time, and
/// keep to some kinds of device.
Schedule plan(const CostedGraph& costed);

}  // namespace perfcal
