#pragma once

#include "serve/failures.h"
#include "serve/pool.h"

namespace perfcal {

// Which of the stored series answer for a codelet on a device. Every list of series here is oldest first.

/// What the times mean. Times of different conditions are never pooled.
struct Conditions {
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    bool prefer_loaded = false;  ///< which to serve where a device has both a loaded and an idle model

    /// The host's clock is the CPU's own.
    Clock clock_of(const DeviceIdentity& device) const;
};

/// By codelet, then by device.
std::vector<Group> group_series(const std::vector<SeriesResults>& all);

/// A pool that is served, with what may be said against it.
struct ServedPool : Pool {
    std::string stale_reason;  ///< empty if it is current
    std::optional<Failure> open_failure;
    bool is_borrowed = false;                      ///< from another host
    std::set<Configuration> wrong_configurations;  ///< never all of them
};

/// One pool for each variant, by codelet, device and variant. A codelet's variants on a device are all of one
/// stack: this host's before an imported one, and that before another host's; the most alike of those; a
/// current one before a stale one; then the newest. A series that failed gives no times, and a variant with
/// an open wrong result is not served. `ValidSizes` says at which sizes the others are.
std::vector<ServedPool> served_pools(const std::vector<SeriesResults>& all, const Conditions& conditions,
                                     Staleness staleness = {});

/// Every pool that is served under some conditions, or would be if its stack were the current one.
std::vector<Pool> all_pools(const std::vector<SeriesResults>& all);

}  // namespace perfcal
