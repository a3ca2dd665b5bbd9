#pragma once

#include <set>

#include "core/records.h"

namespace perfcal {

/// One side of a comparison: one run, or those that share a label, as if they were one.
struct RunSet {
    std::string name;
    std::vector<StoredRun> runs;  ///< oldest first; at least one

    /// One for each variant on each device. No two runs' processes have the same number.
    std::vector<SeriesResults> series;

    /// Those of the cards that earlier ranks called by the same id, as `NodeDevices` names them. They are
    /// apart because a rank that repeats the set has only one of the cards.
    std::vector<SeriesResults> other_cards;

    std::vector<int64_t> superseded;      ///< runs that had series which a later run has replaced
    std::vector<int64_t> pooled;          ///< runs whose times count beside a later run's
    std::vector<int64_t> failed_earlier;  ///< runs whose faults stand, though a later one passed

    /// Devices that show one node of a fleet by itself, beside the device that stands for its group.
    std::set<std::string> single_nodes;

    const StoredRun& newest() const { return runs.back(); }

    /// Moves `other_cards` into `series`.
    void include_other_cards();

    /// Each once, in the order of their first series.
    std::vector<DeviceIdentity> devices() const;

    /// Why the codelet was not measured on the device, if a run knew.
    std::string why_absent(const std::string& codelet, const DeviceIdentity& device) const;
};

/// The label on one line or, if it is empty, the run's id: "@7".
std::string label_or_id(const std::string& label, const StoredRun& run);

/// The newest run decides the stack. Earlier ones on that stack add the series that it lacks, and their
/// faults. They add their times too; a qualification, which is a whole experiment, only at sizes that later
/// ones lack.
RunSet gather_runs(std::string name, std::vector<StoredRun> runs, std::vector<SeriesResults> series);

}  // namespace perfcal
