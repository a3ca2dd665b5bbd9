#include "bench/worker/host_memory.h"

#include <sys/mman.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>
#endif

#include "bench/worker/fault.h"
#include "bench/worker/parallel.h"
#include "core/units.h"

namespace perfcal {
namespace {
constexpr size_t huge_page = 2 * mib;
}

// The unused ends stay inaccessible, so that a write far outside a buffer faults.
HostMemory::HostMemory(size_t bytes)
    : mapped_bytes_(bytes + 3 * huge_page),
      mapping_(mmap(nullptr, mapped_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (mapping_ != MAP_FAILED) {
        start_ = static_cast<std::byte*>(mapping_) + 2 * huge_page -
                 reinterpret_cast<uintptr_t>(mapping_) % huge_page;
        if (mprotect(start_, bytes, PROT_READ | PROT_WRITE) == 0) {
            madvise(start_, bytes, MADV_HUGEPAGE);
            return;
        }
        munmap(mapping_, mapped_bytes_);
    }
    throw SkipSize("the host is out of memory");
}

HostMemory::~HostMemory() {
    munmap(mapping_, mapped_bytes_);
}

#if defined(__x86_64__)

__attribute__((target("clflushopt"))) bool evict(std::byte* start, size_t bytes) {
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
    return true;
}

#elif defined(__aarch64__)

bool evict(std::byte* start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += 64) asm volatile("dc civac, %0" : : "r"(start + at) : "memory");
    asm volatile("dsb ish" : : : "memory");
    return true;
}

#else

bool evict(std::byte* /*start*/, size_t /*bytes*/) {
    return false;
}

#endif

void evict_for_upload(const Device& device, Region source) {
    if (device.is_host() || source.on_host() == nullptr) return;
    for_slices(source.bytes, [&](size_t offset, size_t bytes) { evict(source.on_host() + offset, bytes); });
}

}  // namespace perfcal
