#pragma once

#include "bench/supervisor/discovery.h"
#include "cli/measuring/selection.h"
#include "cli/output.h"
#include "cli/terminal/progress.h"
#include "db/run_writer.h"
#include "formats/shards/shard.h"

namespace perfcal {

/// What a session lends to the code that measures.
struct Workbench {
    RunWriter* writer;  ///< null if nothing is stored
    Progress& progress;
    Tick tick;  ///< to be called often; it throws to stop the run
};

/// What a command does with its series.
struct Workflow {
    std::optional<RunKind> kind;  ///< without one, nothing is stored

    /// Optional: may drop series and change their plans before anything is measured.
    std::function<void(std::deque<Series>&)> adjust;

    std::function<void(const Workbench&)> run;
    double extra_s = 0;               ///< that it takes after the budget
    bool is_stored_if_empty = false;  ///< because having nothing to run is itself a result
    bool reuses_workers = false;      ///< it takes over those that found the devices
};

/// One command that measures, from finding the devices to the last stored cell.
struct Session {
    /// The budget runs from here, and from here Ctrl-C ends the run in good order.
    Session(const CommonOptions& common_options, const CalibrateOptions& own_options);

    void measure(const Selection& selection, const Workflow& workflow);

    /// Once nothing more will be stored. Does nothing without a shard.
    void publish();

    double seconds() const;

    /// Adds the keys that every measuring command prints.
    void describe_in(Json& object) const;

    /// Of the measuring alone.
    ExitStatus exit_status() const;

    const CommonOptions& common;
    const CalibrateOptions& options;
    std::unique_ptr<Shard> shard;  ///< before `start`, since the wait for its turn is no part of the budget
    double start;
    uint32_t seed;
    std::filesystem::path database_path;

    Inventory inventory;
    SpareWorkers spare_workers;
    std::deque<Series> series;
    std::vector<Unavailable> absent;   ///< devices that were asked for
    std::vector<Absence> gaps;         ///< stored with the run, beside the unavailable back ends
    std::optional<Database> database;  ///< open once there is something to measure
    int64_t run_id = 0;
    bool was_interrupted = false;
    bool is_redundant = false;  ///< other ranks on this node have measured all its devices

private:
    void leave_to_other_ranks(const Workflow& workflow);
    RunRecord record(RunKind kind) const;
};

}  // namespace perfcal
