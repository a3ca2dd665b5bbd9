#pragma once

#include "cli/calibration/selection.h"

namespace perfcal {

/// One command that measures, from finding the devices to the last stored cell.
struct Session {
    /// The budget runs from here, and from here Ctrl-C ends the run in good order.
    Session(const CommonOptions& common_options, const CalibrateOptions& own_options);

    /// `adjust` may drop series and change their plans before anything is measured.
    void measure(const Selection& selection, RunKind kind,
                 const std::function<void(std::deque<Series>&)>& adjust = {});

    double seconds() const;

    /// Of the measuring alone.
    ExitStatus exit_status() const;

    const CommonOptions& common;
    const CalibrateOptions& options;
    double start;
    uint32_t seed;
    std::filesystem::path database_path;

    Inventory inventory;
    std::deque<Series> series;
    std::vector<Unavailable> absent;   ///< devices that were asked for
    std::optional<Database> database;  ///< open once there is something to measure
    int64_t run_id = 0;
    bool was_interrupted = false;
};

}  // namespace perfcal
