// The C API's scheduler.

#include "api/boundary.h"
#include "sched/placement/scheduler.h"

using namespace perfcal;

struct perfcal_scheduler {
    Scheduler scheduler;
    std::mutex mutex;
};

namespace {

constexpr size_t most_workers = 1 << 16;
constexpr size_t most_buffers = 1 << 20;

/// A placement's `state`.
enum State : int32_t { unplaced, queued, running };

void check_time(double now_us) {
    if (!std::isfinite(now_us)) throw Error("now_us must be finite");
}

void check_task(const perfcal_task& task, size_t memory_count) {
    if (task.size_count > most_sizes || !are_positive({task.sizes, task.size_count})) {
        throw Error("a task of {} has up to {} sizes, each 1 or more", task.codelet, most_sizes);
    }
    if (task.buffer_count > most_buffers) throw Error("a task has up to {} buffers", most_buffers);
    for (size_t i = 0; i < task.buffer_count; ++i) {
        const auto& [bytes, valid_on, access] = task.buffers[i];
        if (bytes < 0 || (access & PERFCAL_READWRITE) == 0 ||
            (access & ~(PERFCAL_READWRITE | PERFCAL_RETURN)) != 0) {
            throw Error("buffer {} of {} needs 0 bytes or more, and PERFCAL_READ, PERFCAL_WRITE or both", i,
                        task.codelet);
        }
        if ((access & PERFCAL_READ) != 0 &&
            (valid_on == 0 || static_cast<size_t>(std::bit_width(valid_on)) > memory_count)) {
            throw Error(
                "buffer {} of {} is read; set its valid_on to PERFCAL_HOST_MEMORY or to workers' memories", i,
                task.codelet);
        }
    }
}

perfcal_status decide(perfcal_scheduler* handle, const perfcal_task* task, double now_us, State state,
                      perfcal_placement* out) {
    if (out != nullptr) *out = {};
    if (handle == nullptr || task == nullptr || out == nullptr || task->codelet == nullptr ||
        (task->sizes == nullptr && task->size_count > 0) ||
        (task->buffers == nullptr && task->buffer_count > 0)) {
        return report_null(state == queued ? "perfcal_place" : "perfcal_choose");
    }
    return guarded(PERFCAL_BAD_ARGUMENT, [&] {
        const std::lock_guard lock(handle->mutex);
        Scheduler& scheduler = handle->scheduler;
        check_time(now_us);
        check_task(*task, scheduler.platform().memory_count());
        const std::span buffers(task->buffers, task->buffer_count);
        const auto [best, variant] =
            scheduler.choose(task->codelet, {task->sizes, task->size_count}, buffers, now_us);
        if (variant == nullptr) {
            return report(PERFCAL_NO_MODEL,
                          {"no worker has models of ", task->codelet, " that are valid at these sizes",
                           scheduler.us_per_joule > 0 ? ", of its energy" : "",
                           " and of the links that its buffers need; see `perfcal show`"});
        }
        if (state == queued) scheduler.queues().add(best, buffers, now_us);
        *out = {best.worker,
                variant->pool.record().device.id.c_str(),
                variant->name().c_str(),
                best.transfer_us,
                best.compute_us,
                best.start_us,
                best.finish_us,
                state};
        return freshness_of(*variant);
    });
}

/// Hands the queues to `action`, locked.
template <class Action>
perfcal_status with_worker(perfcal_scheduler* handle, size_t worker, Action action) {
    return guarded(PERFCAL_BAD_ARGUMENT, [&] {
        const std::lock_guard lock(handle->mutex);
        Queues& queues = handle->scheduler.queues();
        if (worker >= queues.worker_count())
            throw Error("there is no worker {}, only {} from 0 on", worker, queues.worker_count());
        action(queues);
        return PERFCAL_OK;
    });
}

}  // namespace

perfcal_status perfcal_scheduler_create(const perfcal_models* models, const char* const* workers_or_null,
                                        size_t count, int flags, perfcal_scheduler** out) {
    if (out != nullptr) *out = nullptr;
    if (models == nullptr || out == nullptr) return report_null(__func__);
    return guarded(PERFCAL_BAD_ARGUMENT, [&] {
        if ((flags & ~PERFCAL_PAGEABLE) != 0) throw Error("the flags are 0 or PERFCAL_PAGEABLE");
        std::vector<std::string> workers;
        if (workers_or_null == nullptr) {
            workers = Scheduler::all_workers(models->catalogue);
            if (workers.empty())
                return report(PERFCAL_NO_MODEL, {"no device has a model; run `perfcal calibrate`"});
        } else {
            if (count < 1 || count > most_workers) throw Error("name from 1 to {} workers", most_workers);
            if (std::ranges::count(std::span(workers_or_null, count), nullptr) != 0)
                throw Error("a worker's device is null");
            workers.assign(workers_or_null, workers_or_null + count);
            Scheduler::check_workers(models->catalogue, workers);
        }
        *out = new perfcal_scheduler{
            {models->catalogue, workers, (flags & PERFCAL_PAGEABLE) != 0 ? pageable_links : pinned_links}};
        return PERFCAL_OK;
    });
}

void perfcal_scheduler_destroy(perfcal_scheduler* scheduler) {
    delete scheduler;
}

perfcal_status perfcal_weigh_energy(perfcal_scheduler* scheduler, double us_per_joule) {
    if (scheduler == nullptr) return report_null(__func__);
    if (!std::isfinite(us_per_joule) || us_per_joule < 0)
        return report(PERFCAL_BAD_ARGUMENT, {"the weight of energy must be finite, and 0 or more"});
    const std::lock_guard lock(scheduler->mutex);
    scheduler->scheduler.us_per_joule = us_per_joule;
    return PERFCAL_OK;
}

perfcal_status perfcal_worker_count(const perfcal_scheduler* scheduler, size_t* out) {
    if (scheduler == nullptr || out == nullptr) return report_null(__func__);
    *out = scheduler->scheduler.queues().worker_count();
    return PERFCAL_OK;
}

perfcal_status perfcal_worker_memory(perfcal_scheduler* scheduler, size_t worker, uint64_t* out) {
    if (scheduler == nullptr || out == nullptr) return report_null(__func__);
    return with_worker(scheduler, worker, [&](const Queues& queues) {
        *out = only(scheduler->scheduler.platform().devices()[queues.device_of(worker)].memory);
    });
}

perfcal_status perfcal_choose(perfcal_scheduler* scheduler, const perfcal_task* task, double now_us,
                              perfcal_placement* out) {
    return decide(scheduler, task, now_us, unplaced, out);
}

perfcal_status perfcal_place(perfcal_scheduler* scheduler, const perfcal_task* task, double now_us,
                             perfcal_placement* out) {
    return decide(scheduler, task, now_us, queued, out);
}

perfcal_status perfcal_started(perfcal_scheduler* scheduler, perfcal_placement* placement, double now_us) {
    if (scheduler == nullptr || placement == nullptr) return report_null(__func__);
    return with_worker(scheduler, placement->worker, [&](Queues& queues) {
        check_time(now_us);
        if (placement->state != queued)
            throw Error("only a task that perfcal_place has queued can start, and only once");
        queues.dequeue(placement->worker, placement->compute_us);
        queues.start(placement->worker, now_us + placement->compute_us);
        placement->state = running;
    });
}

perfcal_status perfcal_ended(perfcal_scheduler* scheduler, perfcal_placement* placement) {
    if (scheduler == nullptr || placement == nullptr) return report_null(__func__);
    return with_worker(scheduler, placement->worker, [&](Queues& queues) {
        if (placement->state != queued && placement->state != running)
            throw Error("only a task that perfcal_place has queued can end, and only once");
        placement->state == queued ? queues.drop(placement->worker, placement->compute_us)
                                   : queues.end(placement->worker);
        placement->state = unplaced;
    });
}
