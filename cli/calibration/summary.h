#pragma once

#include <deque>

#include "cli/calibration/series.h"
#include "cli/commands/commands.h"

namespace perfcal {

/// How a calibration went.
struct Summary {
    const CalibrateOptions& options;
    const Inventory& inventory;
    const std::deque<Series>& series;
    std::vector<Unavailable> absent;  ///< devices that were asked for
    std::filesystem::path database;
    uint32_t seed = 0;
    double seconds = 0;
    bool was_interrupted = false;

    /// Failures first, then a table of rates, in about a screen.
    void print() const;
    void print_as_json() const;
    ExitStatus exit_status() const;
};

}  // namespace perfcal
