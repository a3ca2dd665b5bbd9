#pragma once

#include "models/comparison/shift.h"

namespace perfcal {

/// A shift, and how far from 0 its interval must lie before it counts.
struct Evidence {
    Shift shift;
    double plain_estimate = 0;  ///< the same shift, not adjusted for any companion
    double excused_below = 0;   ///< both are 0 or more
    double excused_above = 0;
};

/// For times that the host's cores have a part in; the companions are logarithms of the yardstick.
///
/// A host's speed wanders for longer than a run lasts, so processes can agree on a change that is not the
/// stack's. Besides all the processes, this compares those that met the host in a like state.
/// `has_new_host_stack` says that a steady change in the host's speed may be the upgrade's doing.
std::vector<Evidence> weigh_on_host(const Replicates& before, const Replicates& after, double risk,
                                    bool has_new_host_stack);

/// For a device's own clock, and for imported times.
std::vector<Evidence> weigh(const Replicates& before, const Replicates& after, double risk);

}  // namespace perfcal
