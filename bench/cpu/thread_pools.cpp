#include "bench/cpu/thread_pools.h"

#include <dlfcn.h>
#include <sched.h>

#include <functional>

namespace perfcal {
namespace {

using Cores = std::vector<MachineMap::Core>;

template <class Signature>
Signature* function_of(void* library, const char* name) {
    return reinterpret_cast<Signature*>(dlsym(library, name));
}

void spread_openmp(void* library, const MachineMap& machine, const Cores& cores) {
    // What `#pragma omp parallel` becomes. LLVM's runtime has it too.
    auto* parallel = function_of<void(void (*)(void*), void*, unsigned, unsigned)>(library, "GOMP_parallel");
    auto* thread_number = function_of<int()>(library, "omp_get_thread_num");
    if (parallel == nullptr || thread_number == nullptr) return;
    std::function<void()> pin = [&] {
        if (const int number = thread_number(); number > 0) machine.pin_this_thread(cores[number - 1]);
    };
    parallel([](void* job) { (*static_cast<std::function<void()>*>(job))(); }, &pin, cores.size() + 1, 0);
}

void spread_openblas(void* library, const Cores& cores) {
    constexpr int has_own_threads = 1;
    auto* threading = function_of<int()>(library, "openblas_get_parallel");
    auto* thread_count = function_of<int()>(library, "openblas_get_num_threads");
    auto* pin = function_of<int(int, size_t, cpu_set_t*)>(library, "openblas_setaffinity");
    if (threading == nullptr || thread_count == nullptr || pin == nullptr || threading() != has_own_threads)
        return;
    // Its last thread is the caller.
    for (int helper = 0; helper < thread_count() - 1 && helper < std::ssize(cores); ++helper) {
        cpu_set_t one{};
        CPU_SET(cores[helper].first_thread, &one);
        pin(helper, sizeof one, &one);
    }
}

/// Back to what they were when OpenMP's runtime was first seen.
void reset_openmp_settings(void* library) {
    auto* get_schedule = function_of<void(int*, int*)>(library, "omp_get_schedule");
    if (get_schedule == nullptr) return;
    static const int dynamic = function_of<int()>(library, "omp_get_dynamic")();
    static const int levels = function_of<int()>(library, "omp_get_max_active_levels")();
    static const auto schedule = [&] {
        std::pair<int, int> kind_and_chunk;
        get_schedule(&kind_and_chunk.first, &kind_and_chunk.second);
        return kind_and_chunk;
    }();
    function_of<void(int)>(library, "omp_set_dynamic")(dynamic);
    function_of<void(int)>(library, "omp_set_max_active_levels")(levels);
    function_of<void(int, int)>(library, "omp_set_schedule")(schedule.first, schedule.second);
}

}  // namespace

void size_thread_pools(void* library, int threads) {
    reset_openmp_settings(library);
    for (const char* name : {"omp_set_num_threads", "openblas_set_num_threads"}) {
        if (auto* set_threads = function_of<void(int)>(library, name)) set_threads(threads);
    }
}

void spread_thread_pools(void* library, const MachineMap& machine) {
    const Cores cores = machine.other_cores();
    spread_openmp(library, machine, cores);
    spread_openblas(library, cores);
}

}  // namespace perfcal
