#include "bench/worker/yardstick.h"

#include <cstdint>

#include "core/stopwatch.h"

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

}  // namespace

double time_yardstick() {
    const Stopwatch watch;
    fill_the_ports();
    return watch.microseconds();
}

}  // namespace perfcal
