#pragma once

#include "bench/worker/device.h"
#include "bench/worker/patterns.h"

namespace perfcal {

/// Kernels that fill and digest a device's memory in place, which spares the copies to and from the host.
/// They run on the driver that is under test, so the host checks their work, and they never condemn a result.
class DeviceVerifier {
public:
    /// Null if the kernels do not build, or fail their own test.
    static std::unique_ptr<DeviceVerifier> create(Device& device);

    explicit DeviceVerifier(Device& device);

    // A region starts as `Arena` aligns it, and has a guard zone behind it.

    /// Returns whether its end then holds the pattern, which is of any kind but `guard`.
    bool fill(Region region, const Pattern& pattern);

    /// As `digest_of` gives on the host.
    uint64_t digest(Region region);

private:
    void run(std::unique_ptr<Kernel>& kernel, const char* entry, const std::vector<Region>& buffers,
             const std::vector<Argument>& scalars);

    Device& device_;
    std::unique_ptr<Memory> on_device_;
    std::unique_ptr<Memory> on_host_;
    std::unique_ptr<Kernel> fill_;
    std::unique_ptr<Kernel> digest_;
    uint64_t digests_taken_ = 0;
};

}  // namespace perfcal
