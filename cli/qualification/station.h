#pragma once

#include "cli/measuring/session.h"
#include "cli/measuring/visitor.h"
#include "host/host_load.h"

namespace perfcal {

/// Whether the series has a time at these sizes, or a reason for having none.
bool has_met(const SeriesResults& series, const Sizes& sizes);

/// A device under qualification. It works in turns, each with a fresh worker process, a seed of its own and
/// a note of who else was using the device.
class Station {
public:
    Station(const DeviceInfo& info, Visitor& visitor, const Workbench& bench, double wait_limit_s);
    Station(const Station&) = delete;
    Station& operator=(const Station&) = delete;

    /// Waits for the device to be free, while its patience lasts.
    void begin_turn(int round, uint32_t seed);

    /// Adds the result to the series. Nothing if it was not measured.
    std::optional<Costs> visit(Series& series, Cell cell, const Sampling& sampling);

    /// Stores the turn's times; a failure is stored at once.
    void end_turn();

    void store(Series& series, const CellRecord& cell);

    const DeviceInfo& device;
    std::vector<Series*> members;
    Worker worker;

private:
    bool is_on_host() const { return device.identity.resource == host_resource; }
    bool is_gpu_in_use();
    void wait_for_idle_cores();

    /// Returns false, without waiting, if the patience is spent.
    bool wait_a_moment();

    Visitor& visitor_;
    const Workbench& bench_;
    double wait_limit_s_;
    double wait_limit_with_host_s_;  ///< less, since a host may never be idle
    int round_ = 0;
    uint32_t seed_ = 0;
    bool was_busy_ = true;
    HostLoad host_load_;
    std::optional<Skipped> refusal_;  ///< the driver's, for the rest of this turn
    FailedStarts failed_starts_;      ///< since the last time that it started
    std::vector<std::pair<Series*, CellRecord>> measured_;
};

}  // namespace perfcal
