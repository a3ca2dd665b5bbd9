#include "sched/placement/queues.h"

namespace perfcal {
namespace {

bool must_be_fetched(const perfcal_buffer& buffer, size_t memory) {
    return (buffer.access & PERFCAL_READ) != 0 && (buffer.valid_on & only(memory)) == 0;
}

bool must_return(const perfcal_buffer& buffer) {
    return (buffer.access & PERFCAL_WRITE) != 0 && (buffer.access & PERFCAL_RETURN) != 0;
}

}  // namespace

Queues::Queues(const Platform& platform, const std::vector<size_t>& devices_of_workers)
    : platform_(platform),
      channel_free_us_(2 * most_memories, -never),
      backlogs_(platform.devices().size()),
      idlest_(platform.devices().size()) {
    for (const size_t device : devices_of_workers) {
        idlest_[device] = workers_.size();
        workers_.push_back({device});
    }
}

void Queues::sum_backlogs(double now_us) {
    std::ranges::fill(backlogs_, Backlog{});
    // Backwards, so that the first of equals wins.
    for (size_t place = workers_.size(); place-- > 0;) {
        const Worker& worker = workers_[place];
        const Platform::Device& device = platform_.devices()[worker.device];
        const double own_us = worker.backlog_us(now_us);
        Backlog& backlog = backlogs_[device.hardware];
        if (device.is_one_core) {
            backlog.longest_core_us = std::max(backlog.longest_core_us, own_us);
        } else {
            backlog.whole_us += own_us;
        }
        if (own_us <= workers_[idlest_[worker.device]].backlog_us(now_us)) idlest_[worker.device] = place;
    }
}

double Queues::wait_us(const Worker& worker, double now_us) const {
    const Platform::Device& device = platform_.devices()[worker.device];
    const Backlog& backlog = backlogs_[device.hardware];
    return backlog.whole_us + (device.is_one_core ? worker.backlog_us(now_us) : backlog.longest_core_us);
}

Queues::Copies Queues::copies_for(size_t memory, Buffers buffers, double now_us) const {
    Copies copies{.arrival_us = now_us};
    for (const auto& buffer : buffers) {
        if (memory != host_memory && must_return(buffer))
            copies.out_us += platform_.route(only(memory), host_memory, buffer.bytes).time_us;
        if (!must_be_fetched(buffer, memory)) continue;
        if (platform_.comes_from_host(buffer.valid_on, memory)) {
            copies.arrival_us = std::max(copies.arrival_us, channel_free_us_[Platform::channel_into(memory)]);
            copies.in_us += platform_.from_host_us(memory, buffer.bytes);
            continue;
        }
        const Platform::Route route = platform_.route(buffer.valid_on, memory, buffer.bytes);
        for (const auto& copy : route.copies())
            copies.arrival_us = std::max(copies.arrival_us, channel_free_us_[copy.channel]);
        copies.in_us += route.time_us;
    }
    copies.arrival_us += copies.in_us;
    return copies;
}

Candidate Queues::candidate(size_t worker, double compute_us, Buffers buffers, double now_us) const {
    const size_t memory = memory_of(workers_[worker]);
    const Copies copies = copies_for(memory, buffers, now_us);
    const double wait = wait_us(workers_[worker], now_us);
    const double start_us = std::max(now_us + wait, copies.arrival_us);
    double finish_us = start_us + compute_us;
    if (copies.out_us > 0)
        finish_us = std::max(finish_us, channel_free_us_[Platform::channel_out_of(memory)]) + copies.out_us;
    return {worker, wait, copies.in_us + copies.out_us, compute_us, copies.arrival_us, start_us, finish_us};
}

Candidate Queues::consider(size_t worker, double compute_us, Buffers buffers, double now_us) {
    sum_backlogs(now_us);
    return candidate(worker, compute_us, buffers, now_us);
}

[[gnu::flatten]] Candidate Queues::choose(std::span<const double> compute_us, Buffers buffers, double now_us,
                                          std::span<const double> penalties_us) {
    sum_backlogs(now_us);
    Candidate best;
    double least_us = never;
    for (size_t device = 0; device < compute_us.size(); ++device) {
        const size_t worker = idlest_[device];
        const double to_beat_us = least_us - (penalties_us.empty() ? 0 : penalties_us[device]);
        if (now_us + wait_us(workers_[worker], now_us) + compute_us[device] >= to_beat_us) continue;
        const Candidate here = candidate(worker, compute_us[device], buffers, now_us);
        if (here.finish_us >= to_beat_us) continue;
        best = here;
        least_us = here.finish_us + (penalties_us.empty() ? 0 : penalties_us[device]);
    }
    return best;
}

void Queues::add(const Candidate& candidate, std::span<perfcal_buffer> buffers, double now_us) {
    Worker& worker = workers_[candidate.worker];
    const bool stalls_longer = candidate.arrival_us > worker.stall_end_us();
    if (stalls_longer) worker.stalled_until_us = candidate.arrival_us;
    worker.behind_stall_us =
        candidate.compute_us + (stalls_longer ? 0 : std::min(worker.behind_stall_us, worker.queued_us));
    ++worker.queued;
    worker.queued_us += candidate.compute_us;
    const size_t memory = memory_of(worker);
    for (auto& buffer : buffers) {
        if (must_be_fetched(buffer, memory)) {
            const Platform::Route route = platform_.route(buffer.valid_on, memory, buffer.bytes);
            double done_us = now_us;
            for (const auto& copy : route.copies()) {
                done_us = channel_free_us_[copy.channel] =
                    std::max(done_us, channel_free_us_[copy.channel]) + copy.time_us;
                buffer.valid_on |= only(copy.to);
            }
        }
        if (memory != host_memory && must_return(buffer))
            channel_free_us_[Platform::channel_out_of(memory)] = candidate.finish_us;
        if ((buffer.access & PERFCAL_WRITE) != 0)
            buffer.valid_on = only(memory) | (must_return(buffer) ? only(host_memory) : 0);
    }
}

void Queues::dequeue(size_t worker, double compute_us) {
    Worker& each = workers_[worker];
    each.queued -= each.queued > 0 ? 1 : 0;
    each.queued_us = std::max(0.0, each.queued_us - compute_us);
    if (each.queued > 0) return;
    // Neither rounding errors nor wrong predictions may outlast the queue.
    each.queued_us = 0;
    each.stalled_until_us = -never;
    channel_free_us_[Platform::channel_into(memory_of(each))] = -never;
}

void Queues::drop(size_t worker, double compute_us) {
    dequeue(worker, compute_us);
    const Worker& each = workers_[worker];
    if (each.queued + each.running == 0) channel_free_us_[Platform::channel_out_of(memory_of(each))] = -never;
}

void Queues::start(size_t worker, double expected_end_us) {
    Worker& each = workers_[worker];
    ++each.running;
    each.running_until_us = std::max(each.running_until_us, expected_end_us);
}

void Queues::end(size_t worker) {
    Worker& each = workers_[worker];
    each.running -= each.running > 0 ? 1 : 0;
    if (each.running == 0) each.running_until_us = -never;
}

}  // namespace perfcal
