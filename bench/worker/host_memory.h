#pragma once

#include "bench/worker/device.h"

namespace perfcal {

/// Pageable memory, on huge pages where the system grants them: they are far quicker to fault in, and
/// make cache behaviour repeatable.
class HostMemory final : public Memory {
public:
    explicit HostMemory(size_t bytes);
    HostMemory(const HostMemory&) = delete;
    HostMemory& operator=(const HostMemory&) = delete;
    ~HostMemory() override;

    std::byte* on_host() override { return start_; }

private:
    size_t mapped_bytes_;
    void* mapping_;
    std::byte* start_ = nullptr;
};

/// Writes the bytes back to memory and drops them from every core's caches; false if this processor cannot.
bool evict(std::byte* start, size_t bytes);

/// For a buffer that several threads have just written and that a card is to read. From idle cores' caches it
/// reads up to three times slower than from memory, and how much lies there differs from run to run.
void evict_for_upload(const Device& device, Region source);

}  // namespace perfcal
