#include <set>

#include "sched/graph/list_scheduler.h"

namespace perfcal {
namespace {

using Times = std::vector<std::vector<double>>;
using DeviceSet = std::vector<bool>;

/// By the longest path from each task to the end.
std::vector<uint32_t> by_upward_rank(const TaskGraph& graph,
                                     const std::function<double(const TaskGraph::Task&)>& weight_us) {
    std::vector<double> ranks(graph.tasks.size());
    for (auto id = graph.order.rbegin(); id != graph.order.rend(); ++id) {
        const TaskGraph::Task& task = graph.tasks[*id];
        ranks[*id] += weight_us(task);
        for (const uint32_t earlier : task.after) ranks[earlier] = std::max(ranks[earlier], ranks[*id]);
    }
    std::vector<uint32_t> order = graph.order;
    std::ranges::stable_sort(order, std::greater{}, [&](uint32_t id) { return ranks[id]; });
    return order;
}

/// The mean over the workers that can run the task, of its time and that of copying its results away.
double mean_us(const CostedGraph& costed, const TaskGraph::Task& task) {
    double sum_us = 0;
    double workers = 0;
    for (size_t place = 0; place < costed.platform.devices().size(); ++place) {
        const Platform::Device& device = costed.platform.devices()[place];
        double time_us = costed.compute_us[task.kind][place];
        if (time_us == never) continue;
        for (const auto& [data, access] : task.uses) {
            if (is_output(access) && device.memory != host_memory) {
                time_us +=
                    costed.platform.route(only(device.memory), host_memory, costed.graph.data_bytes[data])
                        .time_us;
            }
        }
        const double count = device.is_one_core ? costed.cores : 1;
        sum_us += count * time_us;
        workers += count;
    }
    return sum_us / workers;
}

/// Tasks that none of the devices can run keep all theirs.
Times restricted(Times times, const DeviceSet& devices) {
    for (auto& row : times) {
        std::vector<double> kept = row;
        for (size_t device = 0; device < row.size(); ++device) {
            if (!devices[device]) kept[device] = never;
        }
        if (std::ranges::min(kept) < never) row = std::move(kept);
    }
    return times;
}

/// The one that would run all the tasks soonest by itself, copies aside.
size_t fastest_device(const CostedGraph& costed) {
    std::vector<double> totals_us(costed.platform.devices().size());
    for (const auto& task : costed.graph.tasks) {
        std::ranges::transform(totals_us, costed.compute_us[task.kind], totals_us.begin(), std::plus{});
    }
    return static_cast<size_t>(std::ranges::min_element(totals_us) - totals_us.begin());
}

std::set<DeviceSet> sets_to_try(const CostedGraph& costed) {
    const size_t fastest = fastest_device(costed);
    std::array<DeviceSet, 5> sets;
    auto& [all, none_on_all_cores, accelerators, in_host_memory, fastest_alone] = sets;
    for (const auto& device : costed.platform.devices()) {
        fastest_alone.push_back(all.size() == fastest);
        all.push_back(true);
        none_on_all_cores.push_back(device.is_one_core || !runs_on_host(device.identity));
        accelerators.push_back(!runs_on_host(device.identity));
        in_host_memory.push_back(device.memory == host_memory);
    }
    std::set<DeviceSet> distinct(sets.begin(), sets.end());
    distinct.erase(DeviceSet(all.size(), false));
    return distinct;
}

}  // namespace

Schedule plan(const CostedGraph& costed) {
    const TaskGraph& graph = costed.graph;
    Schedule best =
        schedule_in_order(costed, costed.compute_us,
                          by_upward_rank(graph, [&](const auto& task) { return mean_us(costed, task); }));
    if (costed.platform.devices().size() == 1) return best;
    for (const auto& devices : sets_to_try(costed)) {
        const Times times = restricted(costed.compute_us, devices);
        Schedule other = schedule_in_order(costed, times, by_upward_rank(graph, [&](const auto& task) {
                                               return std::ranges::min(times[task.kind]);
                                           }));
        if (other.makespan_us < best.makespan_us) best = std::move(other);
    }
    return best;
}

}  // namespace perfcal
