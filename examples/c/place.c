/* Predicts one triad, then shares many among the machine's workers. First run `perfcal calibrate triad`. */

#include <perfcal/perfcal.h>
#include <stdio.h>
#include <stdlib.h>

static void check(perfcal_status status) {
    if (status <= PERFCAL_STALE) return;
    fprintf(stderr, "%s\n", perfcal_last_error());
    exit(1);
}

int main(void) {
    const int64_t n = 1000000;
    perfcal_models* models = NULL;
    const perfcal_model* triad = NULL;
    perfcal_estimate estimate;
    check(perfcal_open(NULL, &models));
    check(perfcal_find(models, "triad", "cpu", &triad));
    check(perfcal_predict(triad, &n, 1, &estimate));
    printf("one core: %.1f us (%.1f to %.1f)\n", estimate.time_us, estimate.low_us, estimate.high_us);

    perfcal_scheduler* scheduler = NULL;
    check(perfcal_scheduler_create(models, NULL, 0, 0, &scheduler));
    for (int i = 0; i < 8; ++i) {
        perfcal_buffer buffers[] = {{8 * n, PERFCAL_HOST_MEMORY, PERFCAL_READ},
                                    {8 * n, PERFCAL_HOST_MEMORY, PERFCAL_READ},
                                    {8 * n, 0, PERFCAL_WRITE | PERFCAL_RETURN}};
        const perfcal_task task = {"triad", &n, 1, buffers, 3};
        perfcal_placement placement;
        check(perfcal_place(scheduler, &task, 0, &placement));
        /* A runtime would now run it, between perfcal_started and perfcal_ended. */
        printf("task %d: worker %zu (%s), done at %.1f us\n", i, placement.worker, placement.device,
               placement.finish_us);
    }
    perfcal_scheduler_destroy(scheduler);
    perfcal_close(models);
    return 0;
}
