/* libperfcal: what tasks cost, and where to run them, from perfcal's database.
 *
 * No function prints, exits, throws, sets a signal handler or loads a driver. Any thread may call any
 * function at any time, except that nothing may be in use while it is closed or destroyed. Times are in
 * microseconds. The structures here will not change. */
#ifndef PERFCAL_PERFCAL_H
#define PERFCAL_PERFCAL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* With a status up to PERFCAL_STALE, the result is given. */
typedef enum perfcal_status {
    PERFCAL_OK = 0,
    PERFCAL_STALE = 1,        /* the software has changed since the model was measured */
    PERFCAL_NO_MODEL = 2,     /* nothing valid is stored for that codelet, device and sizes */
    PERFCAL_BAD_ARGUMENT = 3, /* a null pointer, a wrong count, or a value out of range */
    PERFCAL_BAD_DATABASE = 4, /* missing, unreadable, damaged, newer, not perfcal's, or not writable */
    PERFCAL_NO_MEMORY = 5
} perfcal_status;

/* The reason for this thread's latest status other than PERFCAL_OK; valid until the next such status. */
const char* perfcal_last_error(void);

/* The library's, such as "1.0.0". */
const char* perfcal_version(void);

/* Models ---------------------------------------------------------------------------------------------- */

/* The most sizes that a codelet has. */
enum { PERFCAL_MAX_SIZES = 4 };

/* The database as it was when opened or last reloaded. */
typedef struct perfcal_models perfcal_models;

/* One codelet, or one kind of transfer, on one device. It follows reloads. It, and every text that the
 * library gives, is valid until its perfcal_models is closed. */
typedef struct perfcal_model perfcal_model;

typedef enum perfcal_basis {
    PERFCAL_MEASURED = 0,
    PERFCAL_INTERPOLATED = 1,
    PERFCAL_EXTRAPOLATED = 2
} perfcal_basis;

typedef struct perfcal_estimate {
    double time_us; /* launch included, data already on the device, warm cache */
    double low_us;  /* to high_us: holds a new measurement nine times in ten */
    double high_us;
    perfcal_basis basis;
} perfcal_estimate;

/* A null path finds the database as the commands do. The file may be read-only, and is not kept open. */
perfcal_status perfcal_open(const char* path_or_null, perfcal_models** out);

/* Reads the database again, without holding up other threads' predictions. On failure the old models stay. */
perfcal_status perfcal_reload(perfcal_models* models);

/* Flushes, and ignores a failure to. Accepts null. */
void perfcal_close(perfcal_models* models);

perfcal_status perfcal_find(const perfcal_models* models, const char* codelet, const char* device,
                            const perfcal_model** out);

/* The same, but prefers the model from `calibrate --loaded`: the one for a runtime that keeps every core
 * busy. */
perfcal_status perfcal_find_loaded(const perfcal_models* models, const char* codelet, const char* device,
                                   const perfcal_model** out);

/* The same for a cl_device_id that the program got from the OpenCL loader that it is linked with, whose order
 * need not be that of perfcal's ids. Imported times name no hardware, so they are not found. */
perfcal_status perfcal_find_opencl(const perfcal_models* models, const char* codelet, void* device,
                                   const perfcal_model** out);

/* The hardware's name, as its driver gives it; empty for imported times. */
perfcal_status perfcal_device_name(const perfcal_model* model, const char** out);

/* The node that measured it, if this one has no model of its own; else empty. */
perfcal_status perfcal_borrowed_from(const perfcal_model* model, const char** out);

/* The fastest verified variant's time. `sizes` holds `count` values in the manifest's order, each 1 or more.
 * It is PERFCAL_NO_MODEL where every variant breaks a requirement, does not fit the device, or is tuned and
 * was not verified that far. It takes no lock and allocates nothing. */
perfcal_status perfcal_predict(const perfcal_model* model, const int64_t* sizes, size_t count,
                               perfcal_estimate* out);

/* The name of that variant. */
perfcal_status perfcal_best_variant(const perfcal_model* model, const int64_t* sizes, size_t count,
                                    const char** out);

/* A named variant's time; with a null name, the fastest one's. An unknown name is PERFCAL_NO_MODEL. */
perfcal_status perfcal_predict_variant(const perfcal_model* model, const char* variant_or_null,
                                       const int64_t* sizes, size_t count, perfcal_estimate* out);

typedef struct perfcal_energy {
    double joules; /* all that the device uses during the task, its idle draw included */
    double low;    /* to high: as in perfcal_estimate */
    double high;
} perfcal_energy;

/* The energy of that same variant. Without `calibrate --energy`, it is PERFCAL_NO_MODEL. */
perfcal_status perfcal_predict_energy(const perfcal_model* model, const char* variant_or_null,
                                      const int64_t* sizes, size_t count, perfcal_energy* out);

/* Tuned parameters ------------------------------------------------------------------------------------ */

typedef struct perfcal_parameter {
    const char* name;
    const char* text; /* as the compiler was given it */
    double number;    /* NaN if the text is none */
} perfcal_parameter;

/* The tunables' values that a variant's time at these sizes stands for, in the order of their names. A null
 * variant is the fastest one. It fills at most `capacity` entries, and sets `total` to how many there are. It
 * takes no lock and allocates nothing. */
perfcal_status perfcal_parameters(const perfcal_model* model, const char* variant_or_null,
                                  const int64_t* sizes, size_t count, perfcal_parameter* out, size_t capacity,
                                  size_t* total);

/* One of those. A name that the variant lacks is PERFCAL_BAD_ARGUMENT. */
perfcal_status perfcal_find_parameter(const perfcal_model* model, const char* variant_or_null,
                                      const int64_t* sizes, size_t count, const char* name,
                                      perfcal_parameter* out);

/* Feedback -------------------------------------------------------------------------------------------- */

/* Notes, in memory, what a task took, without its copies. A null variant is the fastest one. */
perfcal_status perfcal_observe(const perfcal_model* model, const char* variant_or_null, const int64_t* sizes,
                               size_t count, double time_us);

/* Stores what was observed. It corrects models from the next open or reload on. Like those two, it waits up
 * to ten minutes for another program's lock on the file. */
perfcal_status perfcal_flush(perfcal_models* models);

/* Gives 1, unless stored observations lie outside the calibration's intervals: then their ratio to it. */
perfcal_status perfcal_drift(const perfcal_model* model, double* factor);

/* Placement ------------------------------------------------------------------------------------------- */

/* A runtime's workers, and the work that each has been given. Destroy it before closing its models. */
typedef struct perfcal_scheduler perfcal_scheduler;

/* For perfcal_scheduler_create's flags: the data is not in pinned memory. */
enum { PERFCAL_PAGEABLE = 1 };

/* For a buffer's access. PERFCAL_RETURN may be added: the task is finished only when what it wrote is on the
 * host. */
enum { PERFCAL_READ = 1, PERFCAL_WRITE = 2, PERFCAL_READWRITE = 3, PERFCAL_RETURN = 4 };

/* The host's memory, in a buffer's valid_on. */
enum { PERFCAL_HOST_MEMORY = 1 };

typedef struct perfcal_buffer {
    int64_t bytes;
    uint64_t valid_on; /* PERFCAL_HOST_MEMORY and workers' memories, joined by | */
    int32_t access;
} perfcal_buffer;

typedef struct perfcal_task {
    const char* codelet;
    const int64_t* sizes;
    size_t size_count;
    perfcal_buffer* buffers;
    size_t buffer_count;
} perfcal_task;

typedef struct perfcal_placement {
    size_t worker; /* counts from 0 */
    const char* device;
    const char* variant;
    double transfer_us;
    double compute_us;
    double start_us; /* expected, on the clock of now_us, as is finish_us */
    double finish_us;
    int32_t state; /* the library's own */
} perfcal_placement;

/* `workers` names each worker's device: "cpu" once for each core. Null stands for every device with a model,
 * and "cpu-all" only if "cpu" has none. The devices may have up to 63 memories of their own. */
perfcal_status perfcal_scheduler_create(const perfcal_models* models, const char* const* workers_or_null,
                                        size_t count, int flags, perfcal_scheduler** out);

/* Accepts null. */
void perfcal_scheduler_destroy(perfcal_scheduler* scheduler);

/* From now on, a task goes where its finish time plus this weight times its energy is least. While the weight
 * is above its first value, 0, a device with no energy model gets no task. */
perfcal_status perfcal_weigh_energy(perfcal_scheduler* scheduler, double us_per_joule);

perfcal_status perfcal_worker_count(const perfcal_scheduler* scheduler, size_t* out);

/* The worker's bit for a buffer's valid_on. */
perfcal_status perfcal_worker_memory(perfcal_scheduler* scheduler, size_t worker, uint64_t* out);

/* The worker and variant that would finish a ready task first. `now_us` is on any clock that the caller keeps
 * to. A device whose links have no model gets no task with buffers. */
perfcal_status perfcal_choose(perfcal_scheduler* scheduler, const perfcal_task* task, double now_us,
                              perfcal_placement* out);

/* The same, but also queues the task there, and sets each buffer's valid_on to what it will be afterwards. */
perfcal_status perfcal_place(perfcal_scheduler* scheduler, const perfcal_task* task, double now_us,
                             perfcal_placement* out);

/* Report each placed task's start and end. One that ends without having started just leaves the queue. */
perfcal_status perfcal_started(perfcal_scheduler* scheduler, perfcal_placement* placement, double now_us);
perfcal_status perfcal_ended(perfcal_scheduler* scheduler, perfcal_placement* placement);

#ifdef __cplusplus
}
#endif

#endif
