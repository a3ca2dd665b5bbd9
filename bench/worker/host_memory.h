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

}  // namespace perfcal
