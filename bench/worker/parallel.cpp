#include "bench/worker/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t slice_bytes = 2 * mib;  // a huge page, so that two threads do not fault on the same one
constexpr size_t most_threads = 16;      // more only cost time to start: the work is bound by memory

// Read at start-up, before any thread is pinned.
const cpu_set_t job_cpus = [] {
    cpu_set_t cpus{};
    sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}();

}  // namespace

void for_slices(size_t bytes, const std::function<void(size_t, size_t)>& work) {
    const size_t threads = std::min({bytes / slice_bytes, size_t(CPU_COUNT(&job_cpus)), most_threads});
    if (threads <= 1) return work(0, bytes);

    std::atomic<size_t> next = 0;
    std::vector<std::jthread> helpers;
    for (size_t i = 0; i < threads; ++i) {
        helpers.emplace_back([&] {
            sched_setaffinity(0, sizeof job_cpus, &job_cpus);
            for (size_t offset = 0; (offset = next.fetch_add(slice_bytes)) < bytes;) {
                work(offset, std::min(slice_bytes, bytes - offset));
            }
        });
    }
}

}  // namespace perfcal
