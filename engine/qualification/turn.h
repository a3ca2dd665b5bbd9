#pragma once

#include "engine/device_handle.h"

namespace perfcal::engine {

/// Whether the series has a time at these sizes, or a reason for having none.
bool has_result_at(const SeriesResults& series, const Sizes& sizes);

/// A device's part in one round of a qualification: a fresh worker process, a seed of its own, and a note of
/// who else was using the device.
class Turn {
public:
    /// Waits a while for the device to be free, does the work, and then stores its times. A hang extends the
    /// budget.
    static void take(Run& run, DeviceHandle& device, Budget& budget, int round,
                     const std::function<void(Turn&)>& work);

    /// Adds the result to the series. Nothing if it was not measured.
    std::optional<Costs> measure(Series& series, Cell cell, const Sampling& sampling);

    /// With the run's own seed. Only a failure is kept, and its cell joins the series'.
    Visit try_once(Series& series, const Cell& cell, const Sampling& sampling);

    DeviceHandle& device;

private:
    Turn(Run& run, DeviceHandle& handle, Budget& budget, int round)
        : device(handle), run_(run), budget_(budget), round_(round) {}

    void store_unmeasured(Series& series, const CellRecord& cell);
    void end();

    Run& run_;
    Budget& budget_;
    int round_;
    std::optional<Skipped> refusal_;  ///< the driver's, for the rest of the turn
    std::vector<std::pair<Series*, CellRecord>> measured_;
};

}  // namespace perfcal::engine
