/* Reads perfcal's models from C, C++ or anything that can call C. No function prints, exits or loads a
 * driver. */
#ifndef PERFCAL_PERFCAL_H
#define PERFCAL_PERFCAL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum perfcal_status {
    PERFCAL_OK = 0,
    PERFCAL_STALE = 1,        /* the result is given, but the software has changed since it was measured */
    PERFCAL_NO_MODEL = 2,     /* nothing verified is stored for that codelet on that device */
    PERFCAL_BAD_ARGUMENT = 3, /* a null pointer, a wrong count, or a size below 1 */
    PERFCAL_BAD_DATABASE = 4  /* missing, unreadable, damaged, newer, or not perfcal's */
} perfcal_status;

typedef enum perfcal_basis {
    PERFCAL_MEASURED = 0,
    PERFCAL_INTERPOLATED = 1,
    PERFCAL_EXTRAPOLATED = 2
} perfcal_basis;

typedef struct perfcal_estimate {
    double time_us; /* launch included, data already on the device, warm cache */
    double low_us;
    double high_us;
    perfcal_basis basis;
} perfcal_estimate;

/* The database as it was when opened. Any number of threads may read it. */
typedef struct perfcal_models perfcal_models;

/* One codelet on one device; valid until its perfcal_models is closed. */
typedef struct perfcal_model perfcal_model;

/* A null path finds the database as the commands do. */
perfcal_status perfcal_open(const char* path_or_null, perfcal_models** out);

perfcal_status perfcal_find(const perfcal_models* models, const char* codelet, const char* device,
                            const perfcal_model** out);

/* The fastest verified variant's time. `sizes` holds `count` values in the manifest's order. */
perfcal_status perfcal_predict(const perfcal_model* model, const int64_t* sizes, size_t count,
                               perfcal_estimate* out);

/* Accepts null. */
void perfcal_close(perfcal_models* models);

/* Why this thread's last call did not return PERFCAL_OK; valid until its next call. */
const char* perfcal_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
