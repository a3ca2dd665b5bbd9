#pragma once

#include <array>

#include "core/records.h"
#include "models/comparison/shift.h"

namespace perfcal {

/// A shift, and how far from 0 its interval must lie before it counts. A run's processes follow each other
/// closely and share some of their luck, so they can agree on a change that is not the stack's.
struct Evidence {
    Shift shift;
    double plain_estimate = 0;  ///< the same shift, not adjusted for any covariate
    double excused_below = 0;   ///< both are 0 or more
    double excused_above = 0;
};

/// Takes the processes to be independent: nothing else is known of imports and calibrations.
std::vector<Evidence> weigh(const Replicates& before, const Replicates& after, double risk);

/// For a GPU's own clock.
std::vector<Evidence> weigh_on_device(const Replicates& before, const Replicates& after, double risk);

/// Logarithms, one of each for each process.
struct HostReplicates {
    std::vector<double> values;
    std::array<std::vector<double>, 2> control_loops;
};

/// For times that the host's cores have a part in. Besides comparing all the processes, it pairs those that
/// met the host in the same state, and adjusts them all for that state. `has_new_host_stack` says that a
/// steady change in the control loops may be the upgrade's doing, and is no excuse.
std::vector<Evidence> weigh_on_host(const HostReplicates& before, const HostReplicates& after, double risk,
                                    bool has_new_host_stack);

// What else than the stack may have made a cell much slower. Times are logarithms, one for each process.

/// Whether the later times lie so far above the earlier ones that their scatter does not account for it.
bool exceeds_scatter(std::vector<double> before, std::vector<double> after);

/// The most that other programs can add to a time on the device, as a logarithm.
double most_added_by_load(const DeviceIdentity& device);

/// Whether an upload slowed as it does when its source lies in the caches of the host's cores: at a size that
/// those hold, within what they cost, and unevenly. A slower link or driver leaves steady times steady.
/// Only times of format 1 can: a worker now flushes the source.
bool is_explained_by_host_caches(const SeriesRecord& record, const Sizes& sizes,
                                 const std::vector<double>& before, const std::vector<double>& after);

}  // namespace perfcal
