#include "bench/worker/control_loops.h"

#include <algorithm>
#include <cstdint>

#include "bench/worker/host_memory.h"
#include "core/statistics.h"
#include "core/stopwatch.h"
#include "core/units.h"

namespace perfcal {
namespace {

/// Independent chains fill the core's ports, which are what a sibling thread takes away.
[[gnu::noinline, gnu::aligned(64)]] void fill_the_ports() {
    uint64_t a = 1;
    uint64_t b = 2;
    uint64_t c = 3;
    uint64_t d = 4;
#pragma GCC unroll 8
    for (uint64_t i = 0; i < 16'000; ++i) {
        a += i;
        b ^= i;
        c += i;
        d ^= i;
        asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d));
    }
}

[[gnu::noinline, gnu::aligned(64)]] void stream(uint64_t* __restrict to, const uint64_t* __restrict from,
                                                size_t count) {
    for (size_t i = 0; i < count; ++i) to[i] = from[i] + 1;
}

}  // namespace

double time_core_control_loop() {
    const Stopwatch watch;
    fill_the_ports();
    return watch.microseconds();
}

double time_memory_control_loop(size_t bytes) {
    constexpr size_t most = 8 * mib;  // beyond any core's own caches
    static HostMemory memory(most + kib);
    const size_t half = std::clamp<size_t>(bytes, 8 * kib, most) / 128 * 64;
    auto* const first = reinterpret_cast<uint64_t*>(memory.on_host());
    auto* const second = reinterpret_cast<uint64_t*>(memory.on_host() + half + 512);
    const size_t count = half / sizeof(uint64_t);
    const size_t passes = std::max<size_t>(1, 512 * kib / half);
    stream(first, second, count);
    std::vector<double> times_us(3);
    for (double& time_us : times_us) {
        const Stopwatch watch;
        for (size_t pass = 0; pass < passes; ++pass) stream(second, first, count);
        time_us = watch.microseconds();
    }
    return median(times_us);
}

}  // namespace perfcal
