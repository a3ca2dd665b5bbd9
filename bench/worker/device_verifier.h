#pragma once

#include <map>

#include "bench/worker/device.h"
#include "bench/worker/equations.h"
#include "bench/worker/patterns.h"

namespace perfcal {

struct Digest {
    uint64_t hash = 0;  ///< as `digest_of` gives on the host
    bool has_nan = false;

    bool operator==(const Digest&) const = default;
};

/// Kernels that fill, digest and multiply a device's memory in place, which spares the copies to and from the
/// host. They run on the driver that is under test, so the host tests them, and they never condemn a result.
class DeviceVerifier {
public:
    /// Null if the kernels do not build, or fail their own test.
    static std::unique_ptr<DeviceVerifier> create(Device& device);

    explicit DeviceVerifier(Device& device);

    // A region starts as `Arena` aligns it, and has a guard zone behind it.

    /// Returns whether its end then holds the pattern, which is of any kind but `guard`.
    bool fill(Region region, const Pattern& pattern);

    /// Of the region less `removed`, bit for bit, if that is given.
    Digest digest(Region region, ElementType type, const Pattern* removed = nullptr);

    /// Whether the region holds a pattern of `bytes` or `inverted_bytes`. The host need not make that.
    bool holds(Region region, const Pattern& pattern);

    /// False on a device without double precision.
    bool can_multiply() const { return can_multiply_; }
    std::vector<double> multiply(Region matrix, const Band& band, const std::vector<double>& x);

private:
    /// Queues a kernel, then a download of `fetched` to the start of the pinned memory, and waits for both.
    void run(const char* entry, size_t groups, const std::vector<Argument>& arguments,
             const std::vector<Region>& regions, Region fetched);

    void reserve(size_t bytes);
    bool passes_test(Region region, ElementType type);

    Device& device_;
    size_t capacity_ = 0;  ///< of these two
    std::unique_ptr<Memory> on_device_;
    std::unique_ptr<Memory> on_host_;
    std::array<std::unique_ptr<Kernel>, 2> kernels_;
    std::map<size_t, uint64_t> hashes_of_zeros_;  ///< by their length
    uint64_t digests_taken_ = 0;
    bool can_multiply_ = false;
};

}  // namespace perfcal
