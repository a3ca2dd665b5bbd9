#include "sched/placement/queues.h"

namespace perfcal {
namespace {

bool must_be_fetched(const perfcal_buffer& buffer, size_t memory) {
    return (buffer.access & PERFCAL_READ) != 0 && (buffer.valid_on & only(memory)) == 0;
}

bool must_return(const perfcal_buffer& buffer) {
    return (buffer.access & PERFCAL_WRITE) != 0 && (buffer.access & PERFCAL_RETURN) != 0;
}

template <class Visit>
void for_each_memory(MemorySet memories, Visit visit) {
    for (; memories != 0; memories &= memories - 1) visit(static_cast<size_t>(std::countr_zero(memories)));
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
        size_t& idlest = idlest_[worker.device];
        if (idlest != place && own_us <= workers_[idlest].backlog_us(now_us)) idlest = place;
    }
}

void Queues::sum_copies(Buffers buffers, double now_us) {
    const size_t count = platform_.memory_count();
    std::fill_n(copies_.begin(), count, Copies{.start_us = now_us});
    MemorySet fed_by_host = 0;
    for (const auto& buffer : buffers) {
        for (size_t memory = 1; must_return(buffer) && memory < count; ++memory)
            copies_[memory].out_us += platform_.route(only(memory), host_memory, buffer.bytes).time_us;
        if ((buffer.access & PERFCAL_READ) == 0) continue;
        const MemorySet lacking = ~buffer.valid_on & (~MemorySet{0} >> (most_memories - count));
        if (platform_.comes_from_host(buffer.valid_on)) {
            const std::span times_us = platform_.from_host_us(buffer.bytes);
            for_each_memory(lacking, [&](size_t memory) { copies_[memory].in_us += times_us[memory]; });
            fed_by_host |= lacking;
            continue;
        }
        for_each_memory(lacking, [&](size_t memory) {
            const Platform::Route route = platform_.route(buffer.valid_on, memory, buffer.bytes);
            for (const auto& copy : route.copies()) wait_for_channel(memory, copy.channel);
            copies_[memory].in_us += route.time_us;
        });
    }
    for_each_memory(fed_by_host,
                    [&](size_t memory) { wait_for_channel(memory, Platform::channel_into(memory)); });
}

Candidate Queues::candidate(size_t worker, double compute_us, double now_us) const {
    const Platform::Device& device = platform_.devices()[workers_[worker].device];
    const Backlog& backlog = backlogs_[device.hardware];
    const Copies& copies = copies_[device.memory];
    const double wait_us = backlog.whole_us + (device.is_one_core ? workers_[worker].backlog_us(now_us)
                                                                  : backlog.longest_core_us);
    const double arrival_us = copies.start_us + copies.in_us;
    const double start_us = std::max(now_us + wait_us, arrival_us);
    double finish_us = start_us + compute_us;
    if (copies.out_us > 0)
        finish_us =
            std::max(finish_us, channel_free_us_[Platform::channel_out_of(device.memory)]) + copies.out_us;
    return {worker, wait_us, copies.in_us + copies.out_us, compute_us, arrival_us, start_us, finish_us};
}

Candidate Queues::consider(size_t worker, double compute_us, Buffers buffers, double now_us) {
    sum_backlogs(now_us);
    sum_copies(buffers, now_us);
    return candidate(worker, compute_us, now_us);
}

[[gnu::flatten]] Candidate Queues::choose(std::span<const double> compute_us, Buffers buffers, double now_us,
                                          std::span<const double> penalties_us) {
    sum_backlogs(now_us);
    sum_copies(buffers, now_us);
    size_t best = 0;
    double least_us = never;
    for (size_t device = 0; device < compute_us.size(); ++device) {
        const double cost_us = candidate(idlest_[device], compute_us[device], now_us).finish_us +
                               (penalties_us.empty() ? 0 : penalties_us[device]);
        // With no branch, as the winner cannot be guessed.
        best += static_cast<size_t>(cost_us < least_us) * (device - best);
        least_us = std::min(least_us, cost_us);
    }
    return least_us < never ? candidate(idlest_[best], compute_us[best], now_us) : Candidate{};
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
