#pragma once

#include <perfcal/perfcal.h>

#include "sched/placement/platform.h"

namespace perfcal {

/// What a task would cost on one worker. Times are on the caller's clock.
struct Candidate {
    size_t worker = 0;
    double wait_us = 0;      ///< until the worker's hardware has done what is queued
    double transfer_us = 0;  ///< of all its copies, in and out; those in overlap the wait
    double compute_us = 0;
    double arrival_us = -never;  ///< of its inputs
    double start_us = never;
    double finish_us = never;  ///< with the results that must return back on the host
};

/// The work that a runtime has given its workers, and when a further task would finish on each. For one
/// thread at a time; nothing allocates after construction.
class Queues {
public:
    using Buffers = std::span<const perfcal_buffer>;

    /// Each worker is a place in the platform's devices. The platform may be assigned another with the same
    /// ids.
    Queues(const Platform& platform, const std::vector<size_t>& devices_of_workers);

    size_t worker_count() const { return workers_.size(); }
    size_t device_of(size_t worker) const { return workers_[worker].device; }

    Candidate consider(size_t worker, double compute_us, Buffers buffers, double now_us);

    /// The first to finish. `compute_us` has a time for each device, or `never`. If there are penalties, each
    /// device counts as finishing that much later.
    Candidate choose(std::span<const double> compute_us, Buffers buffers, double now_us,
                     std::span<const double> penalties_us = {});

    /// Queues the task, and updates where its buffers will be valid.
    void add(const Candidate& candidate, std::span<perfcal_buffer> buffers, double now_us);

    // A task that was added is dropped, or else leaves the queue, starts and ends.

    void drop(size_t worker, double compute_us);
    void dequeue(size_t worker, double compute_us);
    void start(size_t worker, double expected_end_us);
    void end(size_t worker);

private:
    struct Worker {
        size_t device = 0;
        size_t queued = 0;
        size_t running = 0;
        double queued_us = 0;
        double running_until_us = -never;

        double stalled_until_us = -never;  ///< the arrival of the inputs that hold the queue up longest
        double behind_stall_us = 0;        ///< the work that waits for them

        double stall_end_us() const { return stalled_until_us + std::min(behind_stall_us, queued_us); }
        double backlog_us(double now_us) const {
            return std::max(std::max(0.0, running_until_us - now_us) + queued_us, stall_end_us() - now_us);
        }
    };

    /// Of one piece of hardware.
    struct Backlog {
        double whole_us = 0;         ///< of the workers that take all of it, which take turns
        double longest_core_us = 0;  ///< of the others
    };

    /// Of the task in hand, for one memory.
    struct Copies {
        double in_us = 0;
        double out_us = 0;
        double start_us = 0;  ///< when the channels in are free
    };

    void sum_backlogs(double now_us);
    void sum_copies(Buffers buffers, double now_us);

    /// After those two.
    Candidate candidate(size_t worker, double compute_us, double now_us) const;

    void wait_for_channel(size_t memory, size_t channel) {
        copies_[memory].start_us = std::max(copies_[memory].start_us, channel_free_us_[channel]);
    }

    size_t memory_of(const Worker& worker) const { return platform_.devices()[worker.device].memory; }

    const Platform& platform_;
    std::vector<Worker> workers_;
    std::vector<double> channel_free_us_;
    std::vector<Backlog> backlogs_;
    std::array<Copies, most_memories> copies_;
    std::vector<size_t> idlest_;  ///< each device's worker with the least to do
};

}  // namespace perfcal
