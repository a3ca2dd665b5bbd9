/* Makes StarPU 1.3 or 1.4 ask libperfcal what a codelet's tasks cost, at any size and with no model files:
 *
 *     static perfcal_starpu_model model;
 *     perfcal_starpu_attach(&model, models, "triad", &codelet, perfcal_starpu_length);
 *
 * It is compiled into the application, because StarPU's structures differ between versions and builds. */
#ifndef PERFCAL_STARPU_H
#define PERFCAL_STARPU_H

#include <perfcal/perfcal.h>
#include <starpu.h>
#include <stdio.h>
#include <string.h>

/* Writes a task's sizes, in the order of the perfcal codelet's, and returns how many they are. */
typedef size_t (*perfcal_starpu_sizes)(struct starpu_task* task, int64_t sizes[PERFCAL_MAX_SIZES]);

typedef struct perfcal_starpu_model {
    struct starpu_perfmodel perfmodel; /* first, so that a task leads to the rest */
    perfcal_starpu_sizes sizes_of;

    /* By StarPU's number of the device. After attaching, any may be set to another model. */
    const perfcal_model* cpu;
    const perfcal_model* cuda[STARPU_NMAXWORKERS];
    const perfcal_model* opencl[STARPU_NMAXWORKERS];

    /* May be set to name the variant of each implementation. Without it, each has the fastest one's time. */
    const char* (*variant_of)(enum starpu_worker_archtype type, unsigned implementation);
} perfcal_starpu_model;

/* For a codelet with one size: the length of the first buffer, a vector or a square matrix. */
static inline size_t perfcal_starpu_length(struct starpu_task* task, int64_t sizes[PERFCAL_MAX_SIZES]) {
    starpu_data_handle_t first = STARPU_TASK_GET_HANDLE(task, 0);
    const int is_matrix = starpu_data_get_interface_id(first) == STARPU_MATRIX_INTERFACE_ID;
    sizes[0] = is_matrix ? starpu_matrix_get_nx(first) : starpu_vector_get_nx(first);
    return 1;
}

static inline const perfcal_model** perfcal_starpu_slot(perfcal_starpu_model* model,
                                                        enum starpu_worker_archtype type, int device) {
    if (type == STARPU_CPU_WORKER) return &model->cpu;
    if (device < 0 || device >= STARPU_NMAXWORKERS) return NULL;
    if (type == STARPU_CUDA_WORKER) return &model->cuda[device];
    return type == STARPU_OPENCL_WORKER ? &model->opencl[device] : NULL;
}

/* With no model, the cost is days: StarPU would take NaN as a reason to send tasks there. */
static inline double perfcal_starpu_cost(struct starpu_task* task, struct starpu_perfmodel_arch* arch,
                                         unsigned implementation) {
    perfcal_starpu_model* model = (perfcal_starpu_model*)task->cl->model;
    const enum starpu_worker_archtype type = arch->devices[0].type;
    const perfcal_model** slot = perfcal_starpu_slot(model, type, arch->devices[0].devid);
    const char* variant = model->variant_of ? model->variant_of(type, implementation) : NULL;
    int64_t sizes[PERFCAL_MAX_SIZES];
    const size_t count = model->sizes_of(task, sizes);
    perfcal_estimate estimate;
    if (slot && perfcal_predict_variant(*slot, variant, sizes, count, &estimate) <= PERFCAL_STALE) {
        return estimate.time_us;
    }
    return 1e12;
}

/* StarPU's numbers for OpenCL devices need not be perfcal's, so measured times go by the device itself.
 * Imported ones name no hardware, and keep their number. */
static inline perfcal_status perfcal_starpu_find_opencl(const perfcal_models* models, const char* codelet,
                                                        int number, const perfcal_model** out) {
#ifdef STARPU_USE_OPENCL
    cl_device_id device = NULL;
    starpu_opencl_get_device(number, &device);
    const perfcal_status measured = perfcal_find_opencl(models, codelet, device, out);
    if (measured <= PERFCAL_STALE) return measured;
#endif
    char id[32];
    const char* name = NULL;
    snprintf(id, sizeof id, "opencl%d", number);
    const perfcal_status imported = perfcal_find_loaded(models, codelet, id, out);
    if (imported <= PERFCAL_STALE && perfcal_device_name(*out, &name) == PERFCAL_OK && !*name)
        return imported;
    *out = NULL;
    return PERFCAL_NO_MODEL;
}

/* Call it after starpu_init and before the codelet's first task; `model` and `models` must last until
 * starpu_shutdown. A worker with no model gets only the tasks that no other can run. If none has one, the
 * codelet is left as it was. */
static inline perfcal_status perfcal_starpu_attach(perfcal_starpu_model* model, const perfcal_models* models,
                                                   const char* name, struct starpu_codelet* codelet,
                                                   perfcal_starpu_sizes sizes_of) {
    if (!model || !codelet || !sizes_of) return perfcal_find(NULL, NULL, NULL, NULL); /* which says why */
    memset(model, 0, sizeof *model);
    model->perfmodel.type = STARPU_PER_ARCH;
    model->perfmodel.arch_cost_function = perfcal_starpu_cost;
    model->sizes_of = sizes_of;

    perfcal_status result = perfcal_find_loaded(models, name, "cpu", &model->cpu);
    for (int worker = 0; worker < (int)starpu_worker_get_count(); ++worker) {
        const enum starpu_worker_archtype type = starpu_worker_get_type(worker);
        const int number = starpu_worker_get_devid(worker);
        const perfcal_model** slot = perfcal_starpu_slot(model, type, number);
        if (!slot || *slot || type == STARPU_CPU_WORKER) continue;
        char id[32];
        snprintf(id, sizeof id, "cuda%d", number);
        const perfcal_status status = type == STARPU_CUDA_WORKER
                                          ? perfcal_find_loaded(models, name, id, slot)
                                          : perfcal_starpu_find_opencl(models, name, number, slot);
        if (status == PERFCAL_STALE || (status == PERFCAL_OK && result > PERFCAL_STALE)) result = status;
    }
    if (result <= PERFCAL_STALE) codelet->model = &model->perfmodel;
    return result;
}

/* As the callback_func of an attached codelet or of its tasks, reports each task's time to perfcal. It needs
 * starpu_profiling_status_set(STARPU_PROFILING_ENABLE). */
static inline void perfcal_starpu_observe(void* unused) {
    struct starpu_task* task = starpu_task_get_current();
    struct starpu_profiling_task_info* info = task->profiling_info;
    perfcal_starpu_model* model = (perfcal_starpu_model*)task->cl->model;
    (void)unused;
    if (!info || !model || model->perfmodel.type != STARPU_PER_ARCH) return;
    const enum starpu_worker_archtype type = starpu_worker_get_type(info->workerid);
    const perfcal_model** slot = perfcal_starpu_slot(model, type, starpu_worker_get_devid(info->workerid));
    if (!slot) return;
    int64_t sizes[PERFCAL_MAX_SIZES];
    const size_t count = model->sizes_of(task, sizes);
    perfcal_observe(*slot,
                    model->variant_of ? model->variant_of(type, starpu_task_get_implementation(task)) : NULL,
                    sizes, count, starpu_timing_timespec_delay_us(&info->start_time, &info->end_time));
}

#endif
