#include "bench/worker/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <condition_variable>
#include <exception>
#include <system_error>
#include <thread>

#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t least_slice = 128 * kib;
constexpr size_t greatest_slice = 2 * mib;  // a huge page, so that two threads do not fault on the same one
constexpr size_t most_threads = 16;         // more would not help: the work is bound by memory

// Read at start-up, before any thread is pinned.
const cpu_set_t job_cpus = [] {
    cpu_set_t cpus{};
    sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}();

/// Threads that last as long as the process, since starting them takes longer than most of their jobs.
class ThreadPool {
public:
    /// Runs `job` here, and on up to `helpers` threads that wake before it returns here.
    void run(size_t helpers, const std::function<void()>& job) {
        std::unique_lock lock(mutex_);
        try {
            for (; size_ < helpers; ++size_) std::thread([this] { serve(); }).detach();
        } catch (const std::system_error&) {
            helpers = size_;  // there is no room for another's stack
        }
        job_ = &job;
        openings_ = helpers;
        lock.unlock();
        called_.notify_all();
        job();
        lock.lock();
        openings_ = 0;
        done_.wait(lock, [&] { return working_ == 0; });
    }

private:
    [[noreturn]] void serve() {
        sched_setaffinity(0, sizeof job_cpus, &job_cpus);
        for (std::unique_lock lock(mutex_);;) {
            called_.wait(lock, [&] { return openings_ > 0; });
            --openings_;
            ++working_;
            lock.unlock();
            (*job_)();
            lock.lock();
            if (--working_ == 0) done_.notify_one();
        }
    }

    std::mutex mutex_;
    std::condition_variable called_;
    std::condition_variable done_;
    const std::function<void()>* job_ = nullptr;
    size_t size_ = 0;
    size_t openings_ = 0;
    size_t working_ = 0;
};

}  // namespace

void for_slices(size_t bytes, const std::function<void(size_t, size_t)>& work) {
    const size_t threads = std::min({bytes / (2 * least_slice), size_t(CPU_COUNT(&job_cpus)), most_threads});
    if (threads <= 1) return work(0, bytes);

    const size_t slice = std::clamp(std::bit_floor(bytes / threads / 2), least_slice, greatest_slice);
    static ThreadPool& thread_pool =
        *new ThreadPool;  // never destroyed, as its threads still wait on it at exit
    std::atomic<size_t> next = 0;
    // An exception waits until no thread works on the caller's data.
    std::atomic<bool> has_thrown = false;
    std::exception_ptr thrown;
    thread_pool.run(threads - 1, [&] {
        try {
            for (size_t offset = 0; (offset = next.fetch_add(slice)) < bytes;)
                work(offset, std::min(slice, bytes - offset));
        } catch (...) {
            if (!has_thrown.exchange(true)) thrown = std::current_exception();
        }
    });
    if (thrown) std::rethrow_exception(thrown);
}

}  // namespace perfcal
