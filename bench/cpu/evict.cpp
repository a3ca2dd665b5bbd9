#include "bench/cpu/evict.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

#include "bench/worker/fault.h"

namespace perfcal {

#if defined(__x86_64__)

__attribute__((target("clflushopt"))) void evict(std::byte* start, size_t bytes) {
    // The older instruction waits for each line in turn, and is many times slower.
    static const bool has_clflushopt = [] {
        unsigned unused = 0;
        unsigned features = 0;
        return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 &&
               (features & bit_CLFLUSHOPT) != 0;
    }();
    for (size_t at = 0; at < bytes; at += 64) {
        has_clflushopt ? _mm_clflushopt(start + at) : _mm_clflush(start + at);
    }
    _mm_mfence();
}

#elif defined(__aarch64__)

void evict(std::byte* start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64) asm volatile("dc civac, %0" : : "r"(start + at) : "memory");
    asm volatile("dsb ish" : : : "memory");
}

#else

void evict(std::byte* /*start*/, size_t /*bytes*/) {
    throw Fault(Outcome::unsupported, "perfcal cannot flush this processor's caches; use --cache warm");
}

#endif

}  // namespace perfcal
