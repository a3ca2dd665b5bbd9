#pragma once

#include <optional>
#include <variant>

#include "core/call.h"
#include "core/device_info.h"
#include "core/measurement.h"

namespace perfcal {

enum class RunStatus { running, complete, interrupted };
constexpr auto names(RunStatus /*tag*/) {
    return std::array{"running", "complete", "interrupted"};
}

enum class RunKind { calibration, imported, validation };
constexpr auto names(RunKind /*tag*/) {
    return std::array{"calibrate", "import", "validate"};
}

/// One command that measured or imported.
struct RunRecord {
    std::string label;
    std::string host;
    std::string command;
    std::string version;
    uint32_t seed = 0;
    double budget_s = 0;
    double timeout_s = 0;
    Topology topology;
    RunKind kind = RunKind::calibration;
};

/// One variant of a codelet on one device, in one run.
struct SeriesRecord {
    CodeletInfo codelet;
    std::string manifest;  ///< empty for a transfer or an import
    DeviceIdentity device;
    std::string variant;
    Configuration configuration;
    bool loaded = false;
    Fingerprints sources;
    Fingerprints libraries;  ///< those that its code loaded
    Properties details;
};

/// One visit to one size of a series.
struct CellRecord {
    Sizes sizes;
    int round = 0;
    int process = 0;  ///< counts the device's worker processes within the run
    std::variant<Measurement, Skipped, Failure> result;
};

/// One timing of a cell, without its samples.
struct StoredTime {
    Sizes sizes;
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    Verification verification = Verification::full;
    TimingSummary summary;
    int process = 0;
};

/// A series with its results, as models and summaries read it.
struct SeriesResults {
    SeriesRecord record;
    std::string host;
    std::vector<StoredTime> times;
    std::vector<std::pair<Sizes, Skipped>> skipped;
    std::optional<Failure> failure;  ///< a series ends at its first
    Sizes failed_at;

    // Known once it is read from a database.
    int64_t id = 0;
    int64_t last_cell_id = 0;
    int64_t run_id = 0;
    RunKind run_kind = RunKind::calibration;
    std::string label;
    std::string run_uuid;
    Topology topology;
    bool is_outline = false;  ///< it has one of its times at most

    void add(const CellRecord& cell);

    /// Needs `skipped` to have one.
    const std::pair<Sizes, Skipped>& smallest_skip() const;
};

}  // namespace perfcal
