// A StarPU application whose tasks take known times. Usage: starpu-tasks N M SYMBOL...
// From N = 256 on, the words `hang` and `abort` among the symbols strike, and the symbol `late` runs.

#include <starpu.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static unsigned n;
static unsigned m;

static void spin(double microseconds) {
    for (const double end = starpu_timing_now() + microseconds; starpu_timing_now() < end;) continue;
}

// 200 + N us, after two calls of 30 ms.
static void quick(void** buffers, void* argument) {
    (void)buffers, (void)argument;
    static atomic_int calls;
    spin(calls++ < 2 ? 30000 : 200 + n);
}

static void slow(void** buffers, void* argument) {
    (void)buffers, (void)argument;
    spin(1000 + 4 * n);
}

// A second for each 512^3, against the device's 200 + N us.
static void cubic(void** buffers, void* argument) {
    (void)buffers, (void)argument;
    spin(1e6 * n * n * n / (512.0 * 512 * 512));
}

static size_t size_base(struct starpu_task* task, unsigned implementation) {
    (void)task, (void)implementation;
    return 3 * (size_t)n * n / 2;
}

static uint32_t own_footprint(struct starpu_task* task) {
    (void)task;
    return n * n * 2654435761U;
}

static int not_the_first(unsigned worker, struct starpu_task* task, unsigned implementation) {
    (void)worker, (void)task;
    return implementation > 0;
}

// These have no memory until a task writes them.
static void add_buffers(struct starpu_task* task, const char* symbol, int number) {
    starpu_data_handle_t* handles = task->handles;
    if (strcmp(symbol, "mixed") == 0) {
        starpu_matrix_data_register(handles++, -1, 0, n, n, 2 * n, 4);
        starpu_vector_data_register(handles++, -1, 0, 3 * n, 8);
        starpu_block_data_register(handles++, -1, 0, n, n * 10, n, 10, 3, 4);
        starpu_variable_data_register(handles++, -1, 0, 24);
    } else if (strcmp(symbol, "product") == 0) {
        starpu_matrix_data_register(handles++, -1, 0, n, n, m, 8);
        starpu_matrix_data_register(handles++, -1, 0, m, m, m, 8);
    } else {
        starpu_vector_data_register(handles++, -1, 0, strcmp(symbol, "halves") == 0 && number % 2 ? n / 2 : n,
                                    4);
    }
    task->cl->nbuffers = (int)(handles - task->handles);
    for (int i = 0; i < task->cl->nbuffers; ++i) task->cl->modes[i] = STARPU_W;
}

static void run_tasks(const char* symbol) {
    struct starpu_perfmodel* model = calloc(1, sizeof *model);
    struct starpu_codelet* codelet = calloc(1, sizeof *codelet);
    model->symbol = symbol;
    model->type = strcmp(symbol, "law") == 0 ? STARPU_REGRESSION_BASED : STARPU_HISTORY_BASED;
    if (strcmp(symbol, "based") == 0) model->size_base = size_base;
    if (strcmp(symbol, "callback") == 0) model->footprint = own_footprint;
    codelet->model = model;
    codelet->cpu_funcs[0] = slow;
    if (strcmp(symbol, "mixed") == 0 || strcmp(symbol, "second") == 0 || strcmp(symbol, "late") == 0)
        codelet->cpu_funcs[1] = quick;
    if (strcmp(symbol, "second") == 0) codelet->can_execute = not_the_first;
    if (strcmp(symbol, "cubic") == 0) {
        codelet->cpu_funcs[0] = cubic;
        codelet->opencl_funcs[0] = quick;
    }
    for (int number = 0; number < (strcmp(symbol, "once") == 0 ? 1 : 16); ++number) {
        struct starpu_task* task = starpu_task_create();
        task->cl = codelet;
        task->synchronous = 1;
        add_buffers(task, symbol, number);
        if (starpu_task_submit(task) != 0) exit(1);
    }
}

int main(int count, char** words) {
    if (count < 3 || starpu_init(NULL) != 0) return 1;
    n = (unsigned)atoi(words[1]);
    m = (unsigned)atoi(words[2]);
    for (int i = 3; i < count; ++i) {
        const int hangs = strcmp(words[i], "hang") == 0;
        if (!hangs && strcmp(words[i], "abort") != 0) {
            if (n >= 256 || strcmp(words[i], "late") != 0) run_tasks(words[i]);
        } else if (n >= 256) {
            fprintf(stderr, "too large for me\n");
            hangs ? (void)pause() : abort();
        }
    }
    starpu_shutdown();
    return 0;
}
