#include "sched/graph/list_scheduler.h"

#include <numeric>

#include "sched/graph/residents.h"
#include "sched/graph/timeline.h"

namespace perfcal {
namespace {

class ListScheduler {
public:
    ListScheduler(const CostedGraph& costed, const std::vector<std::vector<double>>& compute_us)
        : graph_(costed.graph),
          platform_(costed.platform),
          compute_us_(compute_us),
          lanes_(platform_.devices().size()),
          channels_(platform_.channel_count()),
          channel_taken_us_(channels_.size()),
          valid_on_(graph_.data_bytes.size(), only(host_memory)),
          valid_from_us_(graph_.data_bytes.size() * platform_.memory_count()),
          last_writer_(graph_.data_bytes.size()),
          residents_(platform_.memory_count()) {
        const double all_bytes = std::accumulate(graph_.data_bytes.begin(), graph_.data_bytes.end(), 0.0);
        double shortest_us = never;
        for (const auto& times : compute_us) shortest_us = std::min(shortest_us, std::ranges::min(times));
        for (const auto& device : platform_.devices()) {
            std::vector<Timeline>& lanes = lanes_[device.hardware];
            lanes.resize(device.is_one_core ? costed.cores : std::max<size_t>(lanes.size(), 1),
                         Timeline(shortest_us));
            if (!device.capacity.holds(all_bytes, 0))
                residents_[device.memory] = Residents(device.capacity.total);
        }
        for (uint32_t task = 0; task < graph_.tasks.size(); ++task) {
            for (const auto& use : graph_.tasks[task].uses) {
                if (is_output(use.access)) last_writer_[use.data] = task;
            }
        }
        schedule_.runs.resize(graph_.tasks.size());
    }

    Schedule run(const std::vector<uint32_t>& order) {
        for (const uint32_t task : order) place(task);
        return std::move(schedule_);
    }

private:
    enum class Mode { try_out, reserve };

    void place(uint32_t task) {
        double ready_us = 0;
        for (const uint32_t earlier : graph_.tasks[task].after) {
            ready_us =
                std::max(ready_us, schedule_.runs[earlier].start_us + schedule_.runs[earlier].duration_us);
        }
        const std::vector<double>& times = compute_us_[graph_.tasks[task].kind];
        Schedule::Run best;
        double best_finish_us = never;
        for (uint32_t device = 0; device < times.size(); ++device) {
            if (ready_us + times[device] >= best_finish_us) continue;
            const size_t memory = platform_.devices()[device].memory;
            const Schedule::Run run =
                first_slot(device, std::max(ready_us, fetch(task, memory, Mode::try_out)), times[device]);
            const double finish_us = run.start_us + run.duration_us + return_us(task, memory);
            if (finish_us < best_finish_us) std::tie(best, best_finish_us) = std::pair(run, finish_us);
        }
        // Reserved copies may fit otherwise than those that were tried out.
        const double arrival_us = fetch(task, platform_.devices()[best.device].memory, Mode::reserve);
        reserve(task,
                arrival_us > best.start_us ? first_slot(best.device, arrival_us, best.duration_us) : best);
    }

    Schedule::Run first_slot(uint32_t device, double ready_us, double duration_us) const {
        const std::vector<Timeline>& lanes = lanes_[platform_.devices()[device].hardware];
        Schedule::Run run{device, 0, never, duration_us};
        if (platform_.devices()[device].is_one_core) {
            for (uint32_t core = 0; core < lanes.size() && run.start_us > ready_us; ++core) {
                const double start_us = lanes[core].earliest(ready_us, duration_us);
                if (start_us < run.start_us) run = {device, core, start_us, duration_us};
            }
            return run;
        }
        // It needs every lane at once.
        while (run.start_us != ready_us) {
            run.start_us = ready_us;
            for (const auto& lane : lanes) ready_us = lane.earliest(ready_us, duration_us);
        }
        return run;
    }

    void reserve(uint32_t task, const Schedule::Run& run) {
        const Platform::Device& device = platform_.devices()[run.device];
        const std::span lanes = lanes_[device.hardware];
        for (auto& lane : device.is_one_core ? lanes.subspan(run.core, 1) : lanes)
            lane.reserve(run.start_us, run.duration_us);
        schedule_.runs[task] = run;
        const double end_us = run.start_us + run.duration_us;
        schedule_.makespan_us = std::max(schedule_.makespan_us, end_us);
        for (const auto& [data, access] : graph_.tasks[task].uses) {
            residents_[device.memory].use(data, end_us);
            if (!is_output(access)) continue;
            valid_on_[data] = only(device.memory);
            valid_from_us(data, device.memory) = end_us;
            if (last_writer_[data] == task)
                schedule_.makespan_us =
                    std::max(schedule_.makespan_us, bring(task, data, host_memory, 0, Mode::reserve));
        }
    }

    /// Gives when its room is free. The only valid copy goes to the host first.
    double evict(uint32_t task, size_t memory, const Residents::Resident& victim) {
        const double saved_us = valid_on_[victim.data] == only(memory)
                                    ? bring(task, victim.data, host_memory, 0, Mode::reserve)
                                    : 0;
        valid_on_[victim.data] &= ~only(memory);
        return std::max(victim.used_until_us, saved_us);
    }

    /// When the task's data has room in the memory, and its inputs are all there.
    double fetch(uint32_t task, size_t memory, Mode mode) {
        const TaskGraph::Task& own = graph_.tasks[task];
        const double room_us = mode == Mode::try_out
                                   ? residents_[memory].room_from_us(graph_, own)
                                   : residents_[memory].admit(graph_, own, [&](const auto& victim) {
                                         return evict(task, memory, victim);
                                     });
        double arrival_us = room_us;
        if (mode == Mode::try_out) std::ranges::fill(channel_taken_us_, 0);
        for (const auto& [data, access] : own.uses) {
            if (is_input(access)) arrival_us = std::max(arrival_us, bring(task, data, memory, room_us, mode));
        }
        return arrival_us;
    }

    double bring(uint32_t task, uint32_t data, size_t memory, double room_us, Mode mode) {
        if ((valid_on_[data] & only(memory)) != 0) return valid_from_us(data, memory);
        const Platform::Route route = platform_.route(valid_on_[data], memory, graph_.data_bytes[data]);
        double at_us = valid_from_us(data, route.from);
        for (const auto& [channel, to, time_us] : route.copies()) {
            if (to == memory) at_us = std::max(at_us, room_us);
            if (mode == Mode::try_out) {
                at_us = channels_[channel].earliest(std::max(at_us, channel_taken_us_[channel]), time_us) +
                        time_us;
                channel_taken_us_[channel] = at_us;
                continue;
            }
            const double start_us = channels_[channel].earliest(at_us, time_us);
            channels_[channel].reserve(start_us, time_us);
            schedule_.copies.push_back(
                {static_cast<uint32_t>(channel), task, graph_.data_bytes[data], start_us, time_us});
            valid_on_[data] |= only(to);
            at_us = valid_from_us(data, to) = start_us + time_us;
            residents_[route.from].use(data, at_us);
        }
        return at_us;
    }

    /// What it takes to bring the task's final results back to the host.
    double return_us(uint32_t task, size_t memory) const {
        if (memory == host_memory) return 0;
        double total_us = 0;
        for (const auto& [data, access] : graph_.tasks[task].uses) {
            if (is_output(access) && last_writer_[data] == task)
                total_us += platform_.route(only(memory), host_memory, graph_.data_bytes[data]).time_us;
        }
        return total_us;
    }

    double& valid_from_us(uint32_t data, size_t memory) {
        return valid_from_us_[data * platform_.memory_count() + memory];
    }

    const TaskGraph& graph_;
    const Platform& platform_;
    const std::vector<std::vector<double>>& compute_us_;
    std::vector<std::vector<Timeline>> lanes_;  ///< by hardware: one for each core that `cpu` uses, or one
    std::vector<Timeline> channels_;
    std::vector<double> channel_taken_us_;  ///< by the copies that are being tried out
    std::vector<MemorySet> valid_on_;
    std::vector<double> valid_from_us_;
    std::vector<uint32_t> last_writer_;
    std::vector<Residents> residents_;  ///< by memory
    Schedule schedule_;
};

}  // namespace

void Schedule::delay(double time_us) {
    for (Run& run : runs) run.start_us += time_us;
    for (Copy& copy : copies) copy.start_us += time_us;
    makespan_us += time_us;
}

Schedule schedule_in_order(const CostedGraph& costed, const std::vector<std::vector<double>>& compute_us,
                           const std::vector<uint32_t>& order) {
    return ListScheduler(costed, compute_us).run(order);
}

}  // namespace perfcal
