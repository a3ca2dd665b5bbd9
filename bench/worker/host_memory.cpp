#include "bench/worker/host_memory.h"

#include <sys/mman.h>

#include "bench/worker/fault.h"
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

}  // namespace perfcal
