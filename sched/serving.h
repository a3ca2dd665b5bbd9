#pragma once

#include "sched/pool.h"
#include "sched/staleness.h"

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

/// The series of one codelet on one device.
using Group = std::vector<const SeriesResults*>;

/// By codelet, then by device.
std::vector<Group> group_series(const std::vector<SeriesResults>& all);

/// The series in which the subject's code last failed on its host and stack, unless a later one passed at
/// that size.
const SeriesResults* open_failure(const Group& group, const SeriesResults& subject);

/// A pool that is served, with what may be said against it.
struct ServedPool : Pool {
    std::string stale_reason;  ///< empty if it is current
    std::optional<Failure> open_failure;
    bool is_borrowed = false;  ///< from another host
};

/// One pool for each variant, by codelet, device and variant. A codelet's variants on a device are all of one
/// stack: this host's before another's, the most alike of those, a current one before a stale one, then the
/// newest. A series that failed gives no times.
std::vector<ServedPool> served_pools(const std::vector<SeriesResults>& all, const Conditions& conditions,
                                     Staleness staleness = {});

/// Every pool that is served under some conditions, or would be if its stack were the current one.
std::vector<Pool> all_pools(const std::vector<SeriesResults>& all);

}  // namespace perfcal
