#pragma once

#include <set>

#include "core/codelet_info.h"
#include "sched/graph/list_scheduler.h"
#include "serve/catalogue.h"
#include "serve/query/runtime_models.h"

namespace perfcal {

/// What a task costs an application beyond its calibrated time.
struct Overheads {
    double per_task_us = 0;

    /// Calibration repeats a call on the same data, as much of which as fits stays in the core's own cache.
    /// An application's tasks take turns on far more data, and fetch theirs from memory. 0 bytes leaves this
    /// out.
    double cache_bytes = 0;
    double bytes_per_us = 1;

    /// By back end, for a device whose warm-up has not been learnt.
    std::map<std::string, double> warm_up_us;

    double refill_us(double task_bytes) const { return std::min(task_bytes, cache_bytes) / bytes_per_us; }
};

/// Of a runtime such as StarPU on the measured machine.
Overheads runtime_overheads(const Catalogue& catalogue, Cache cache);

/// A graph with its schedule.
struct Plan {
    TaskGraph graph;
    Schedule schedule;
    bool is_extrapolated = false;  ///< some task is placed on a time from outside the measured range
    double warm_up_us = 0;         ///< the schedule starts after it
    std::set<size_t> candidates;   ///< the places of the devices that some task may go to
};

/// Gives graphs their costs on the devices that were asked for, and schedules them.
class Costing {
public:
    Costing(RuntimeModels& models, const QueryOptions& query, int cores, const Overheads& overheads);

    const Platform& platform() const { return platform_; }

    /// Nothing, and a gap for each, if some kinds of task can run nowhere. Throws `Error`, naming a task, on
    /// an unknown codelet or the wrong sizes.
    std::optional<Plan> schedule(TaskGraph graph);

private:
    using Answers = std::vector<std::optional<RuntimeModels::Answer>>;  // by device

    Answers ask(const TaskGraph& graph, const TaskGraph::Task& task);
    std::optional<RuntimeModels::Answer> fastest_on(const std::string& device,
                                                    const RuntimeModels::Call& call,
                                                    const VariantsByBackend& named);
    void drop_unusable(Answers& answers, bool has_data);
    std::vector<TaskBuffers::Buffer> buffers_of(const Answers& answers);
    double cost_us(const RuntimeModels::Answer& answer, const TaskGraph& graph,
                   const TaskGraph::Task& task) const;
    double warm_up_us(const DeviceIdentity& device, const std::set<const DeviceModel*>& used) const;

    RuntimeModels& models_;
    const QueryOptions& query_;
    Links links_;
    Platform platform_;
    int cores_;
    Overheads overheads_;

    std::map<const DeviceModel*, TaskBuffers> buffers_;
};

}  // namespace perfcal
