#pragma once

#include <hwloc.h>

#include <utility>

#include "core/device_info.h"

namespace perfcal {

/// What hwloc knows of the kind of core that a hardware thread is on; nothing on most servers.
Properties core_kind_properties(hwloc_topology_t map, hwloc_const_cpuset_t threads);

/// Orders the cores of one machine, the fastest last.
struct CoreSpeed {
    static CoreSpeed of(hwloc_topology_t map, hwloc_const_cpuset_t threads);

    /// Whether it is of a slower design, and not just a core that was binned a little lower.
    bool is_far_below(const CoreSpeed& fastest) const;

    bool operator<(const CoreSpeed& other) const {
        return std::pair(is_big, rating) < std::pair(other.is_big, other.rating);
    }

    bool is_big = true;  ///< false for what Intel calls an Atom core
    double rating = 0;   ///< in any unit that the machine's cores share; 0 if unknown
};

}  // namespace perfcal
