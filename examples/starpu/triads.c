/* Triads of many lengths on StarPU's CPU and OpenCL workers, placed by perfcal's models. First run
 * `perfcal calibrate triad`. Without a GPU, STARPU_OPENCL_ON_CPUS=1 makes PoCL a worker.
 *
 * With --feedback, its times correct the stored models of triad, until `perfcal feedback --clear`. */

#include <perfcal/starpu.h>
#include <stdlib.h>

enum { task_count = 200 };

static const char* source =
    "kernel void triad(global const double* b, global const double* c, global double* a) {"
    "    a[get_global_id(0)] = b[get_global_id(0)] + 0.5 * c[get_global_id(0)];"
    "}";
static struct starpu_opencl_program program;

static void on_cpu(void* buffers[], void* unused) {
    const double* b = (const double*)STARPU_VECTOR_GET_PTR(buffers[0]);
    const double* c = (const double*)STARPU_VECTOR_GET_PTR(buffers[1]);
    double* a = (double*)STARPU_VECTOR_GET_PTR(buffers[2]);
    const size_t n = STARPU_VECTOR_GET_NX(buffers[2]);
    (void)unused;
    for (size_t i = 0; i < n; ++i) a[i] = b[i] + 0.5 * c[i];
}

static void on_opencl(void* buffers[], void* unused) {
    const size_t n = STARPU_VECTOR_GET_NX(buffers[2]);
    cl_kernel kernel = NULL;
    cl_command_queue queue = NULL;
    (void)unused;
    cl_int error = starpu_opencl_load_kernel(&kernel, &queue, &program, "triad",
                                             starpu_worker_get_devid(starpu_worker_get_id()));
    for (cl_uint i = 0; i < 3 && !error; ++i) {
        cl_mem memory = (cl_mem)STARPU_VECTOR_GET_DEV_HANDLE(buffers[i]);
        error = clSetKernelArg(kernel, i, sizeof memory, &memory);
    }
    if (!error) error = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL);
    if (!error) error = clFinish(queue);
    if (error) STARPU_OPENCL_REPORT_ERROR(error);
    starpu_opencl_release_kernel(kernel);
}

static struct starpu_codelet triad = {.cpu_funcs = {on_cpu},
                                      .opencl_funcs = {on_opencl},
                                      .nbuffers = 3,
                                      .modes = {STARPU_R, STARPU_R, STARPU_W}};

static size_t length_of(int task) {
    return 1024 * (size_t)(8 + task % 50);
}

/* Gives how many results are wrong. */
static size_t run_tasks(void) {
    static double* vectors[task_count][3];
    static starpu_data_handle_t handles[task_count][3];
    starpu_pause(); /* so that the queues fill, as in a busy application */
    for (int task = 0; task < task_count; ++task) {
        const size_t n = length_of(task);
        for (int v = 0; v < 3; ++v) {
            vectors[task][v] = malloc(n * sizeof(double));
            if (!vectors[task][v]) abort();
            for (size_t i = 0; i < n; ++i) vectors[task][v][i] = (double)i;
            starpu_vector_data_register(&handles[task][v], STARPU_MAIN_RAM, (uintptr_t)vectors[task][v], n,
                                        sizeof(double));
        }
        starpu_task_insert(&triad, STARPU_R, handles[task][0], STARPU_R, handles[task][1], STARPU_W,
                           handles[task][2], 0);
    }
    starpu_resume();
    starpu_task_wait_for_all();

    size_t wrong = 0;
    for (int task = 0; task < task_count; ++task) {
        for (int v = 0; v < 3; ++v) starpu_data_unregister(handles[task][v]);
        for (size_t i = 0; i < length_of(task); ++i) wrong += vectors[task][2][i] != 1.5 * (double)i;
        for (int v = 0; v < 3; ++v) free(vectors[task][v]);
    }
    return wrong;
}

int main(int argc, char** argv) {
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.sched_policy_name = "dmda"; /* the default policy asks no model */
    if (starpu_init(&conf) != 0 || starpu_opencl_load_opencl_from_string(source, &program, NULL) != 0)
        return 1;
    if (argc > 1 && strcmp(argv[1], "--feedback") == 0) {
        starpu_profiling_status_set(STARPU_PROFILING_ENABLE);
        triad.callback_func = perfcal_starpu_observe;
    }

    static perfcal_starpu_model model;
    perfcal_models* models = NULL;
    if (perfcal_open(NULL, &models) != PERFCAL_OK ||
        perfcal_starpu_attach(&model, models, "triad", &triad, perfcal_starpu_length) > PERFCAL_STALE) {
        fprintf(stderr, "%s\n", perfcal_last_error());
        starpu_shutdown();
        return 1;
    }

    const size_t wrong = run_tasks();
    for (unsigned worker = 0; worker < starpu_worker_get_count(); ++worker) {
        char name[128];
        starpu_worker_get_name((int)worker, name, sizeof name);
        printf("%lu tasks on %s\n", triad.per_worker_stats[worker], name);
    }
    printf("%zu wrong results\n", wrong);
    starpu_opencl_unload_opencl(&program);
    starpu_shutdown();
    perfcal_close(models);
    return wrong != 0;
}
