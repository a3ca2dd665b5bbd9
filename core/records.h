#pragma once

#include <optional>
#include <variant>

#include "core/call.h"
#include "core/device_info.h"
#include "core/health.h"
#include "core/measurement.h"

namespace perfcal {

enum class RunStatus { running, complete, interrupted };
constexpr auto names(RunStatus /*tag*/) {
    return std::array{"running", "complete", "interrupted"};
}

enum class RunKind { calibration, imported, validation, qualification, tuning, check };
constexpr auto names(RunKind /*tag*/) {
    return std::array{"calibrate", "import", "validate", "qualify", "tune", "check"};
}

/// Something that a run looked for and could not measure.
struct Absence {
    std::string device;   ///< an id or a back end; empty for every device
    std::string codelet;  ///< empty for every codelet
    std::string reason;
};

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
    Properties system;
    std::vector<Absence> absent;
    double target_error = 0;
    std::string uuid;  ///< if empty, it gets a random one
};

struct StoredRun {
    int64_t id = 0;
    std::string started_at;  ///< ISO 8601, in UTC
    RunStatus status = RunStatus::running;
    RunRecord record;  ///< without the topology, the target error and the UUID
    std::vector<std::string> devices;
    int64_t codelets = 0;
    int64_t faults = 0;  ///< how many of its series have one
};

/// A check's, or the rates of a calibration that have an expected value.
struct StoredChecks {
    StoredRun run;
    std::vector<HealthCheck> checks;

    Health health() const { return health_of(checks, run.status == RunStatus::complete); }
};

// Keys of a failed series' `details`: what came of trying it again.
inline constexpr const char* when_alone = "alone";
inline constexpr const char* when_unoptimised = "unoptimised";

/// A key of a series' `details`: the identical device whose times in the same run give its model.
inline constexpr const char* same_as = "same_as";

/// Keys of the `details` of a series that has no host reference: whose outputs were expected of it, and which
/// of its own it leaves partly unwritten.
inline constexpr const char* held_against = "held_against";
inline constexpr const char* partly_unwritten = "partly_unwritten";

/// A key of the `details` of a Python function that returns nothing and changes no argument.
inline constexpr const char* has_no_outputs = "has_no_outputs";

/// A key of the `details` of a series that is `unsupported` because its device is too old: what it needs.
inline constexpr const char* device_lacks = "device_lacks";

/// A key of the `details` of a series that calls OpenBLAS: the processor whose code that has chosen.
inline constexpr const char* blas_code = "blas_code";

/// A key of the `details` of a learnt series: the microseconds that its first tasks add to a run.
inline constexpr const char* warm_up_key = "warm_up_us";

enum class SeriesRole {
    model,
    link,        ///< measured for a codelet's sake, and only as far as placing it needs
    spot_check,  ///< it confirmed the stored model, and adds nothing to it
    renewal,     ///< learnt, or measured because a spot check contradicted the stored model
};
constexpr auto names(SeriesRole /*tag*/) {
    return std::array{"model", "link", "spot_check", "renewal"};
}

/// What went into a series' code, and its environment, beside its sources and libraries.
struct Build {
    Fingerprints inputs;     ///< the other files that its compilers and linkers read or missed
    std::string run_path;    ///< the folders in which its libraries look for theirs, between colons
    Properties environment;  ///< as `EnvironmentReader` gave it
};

/// What bounds the sizes at which a series' model may be served.
struct Constraints {
    std::vector<std::string> require;  ///< over the sizes, and the tunables by name
    Configuration defaults;            ///< any other configuration is a tuned one
    Capacity capacity;
};

/// One variant of a codelet on one device, in one run.
struct SeriesRecord {
    CodeletInfo codelet;
    std::string manifest;  ///< empty for a transfer or an import
    DeviceIdentity device;
    std::string variant;
    Tuning tuning;
    bool loaded = false;
    Fingerprints sources;
    Fingerprints libraries;  ///< those that its code loaded
    Properties details;
    SeriesRole role = SeriesRole::model;
    std::optional<Build> build;  ///< nothing for an import, or from format 1
    Constraints constraints;
};

bool has_same_stack(const SeriesRecord& a, const SeriesRecord& b);

/// Paths aside: a codelet that has moved is the same one.
bool has_same_sources(const SeriesRecord& a, const SeriesRecord& b);

/// Whether the two are one variant, built from the same sources on the same stack.
bool is_same_variant(const SeriesRecord& a, const SeriesRecord& b);

/// Whether nothing that both know of their libraries and of their compilers' inputs differs.
bool has_same_binary(const SeriesRecord& a, const SeriesRecord& b);

/// And nothing of the environment that they ran in.
bool has_same_build(const SeriesRecord& a, const SeriesRecord& b);

/// `is_same_variant`, with the same configuration: at every size, or at these.
bool ran_same_code(const SeriesRecord& a, const SeriesRecord& b);
bool ran_same_code(const SeriesRecord& a, const SeriesRecord& b, const Sizes& sizes);

/// One visit to a cell, which is one size of a series.
struct CellRecord {
    Sizes sizes;
    int round = 0;
    int process = 0;  ///< counts the device's worker processes within the run
    std::variant<Measurement, Skipped, Failure> result;
    int trials = 0;     ///< executions that were checked or failed
    uint32_t seed = 0;  ///< of its inputs
};

/// One timing of a cell, without its samples.
struct StoredTime {
    Sizes sizes;
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    Verification verification = Verification::full;
    TimingSummary summary;
    int process = 0;
    MachineState machine_state;
};

/// A series with its results, as models and summaries read it.
struct SeriesResults {
    SeriesRecord record;
    std::string host;
    std::vector<StoredTime> times;
    std::vector<std::pair<Sizes, Skipped>> skipped;
    std::optional<Failure> failure;  ///< the first
    Sizes failed_at;
    uint32_t failed_seed = 0;
    int64_t failures = 0;
    int64_t trials = 0;

    // Known once it is read from a database.
    int64_t id = 0;
    int64_t last_cell_id = 0;
    int64_t run_id = 0;
    RunKind run_kind = RunKind::calibration;
    std::string label;
    std::string run_uuid;
    std::string started_at;
    std::string origin;     ///< names the database that it was measured into
    std::string processor;  ///< its host's
    int typical_of = 0;     ///< if its model stands for a group's, how many nodes that has
    Topology topology;
    bool is_run_complete = false;
    double target_error = 0;
    int64_t lead_id = 0;                   ///< the series on the device that it is the `same_as`
    std::vector<StoredTime> shared_times;  ///< that one's
    bool is_outline = false;               ///< it has one time for each clock at most

    void add(const CellRecord& cell);

    const std::vector<StoredTime>& times_for_model() const {
        return shared_times.empty() ? times : shared_times;
    }

    bool has_fault() const { return failure && is_fault(failure->outcome); }

    /// With its values checked: guard zones alone cannot show that a failure is past.
    bool has_passed_at(const Sizes& sizes) const;

    /// Its few times were taken to test a model or a machine, and stand for nothing else.
    bool is_only_a_test() const { return run_kind == RunKind::validation || run_kind == RunKind::check; }

    /// A qualification's times are of a stack on trial.
    bool is_for_a_model() const { return !is_only_a_test() && run_kind != RunKind::qualification; }

    /// Whether a search of perfcal's chose any of its configurations.
    bool is_tuned() const;

    /// Needs `skipped` to have one.
    const std::pair<Sizes, Skipped>& smallest_skip() const;
};

/// "blur/plain on cpu"
std::string series_label(const SeriesRecord& record);

/// "wrong_result at n=1027 (verify): y[1024] is 0, expected 1"
std::string describe_failure(const Failure& failure, const CodeletInfo& codelet, const Sizes& sizes);

/// That, after the series' label.
std::string describe_failure(const SeriesResults& series);

/// The node whose model of a codelet on a device stands for its group's.
struct Lender {
    std::string codelet;
    std::string device;
    std::string host;
    int nodes = 0;  ///< in the group
};

/// The pilot learns what each size costs, a search tries each configuration once, and the best are checked
/// at awkward sizes and timed again in the finals.
enum class SearchStage { pilot, search, survey, check, finals };
constexpr auto names(SearchStage /*tag*/) {
    return std::array{"scouting", "search", "survey", "check", "finals"};
}

/// One configuration at one size, in a search for the best.
struct EvaluationRecord {
    Sizes sizes;
    Configuration configuration;
    SearchStage stage = SearchStage::search;
    std::optional<double> time_us;  ///< on the host's clock; nothing if it failed, or was only checked
    std::optional<Failure> failure;
    Verification verification = Verification::none;
};

/// The tuning of one variant on one device, in one run.
struct StoredSearch {
    SeriesRecord record;
    Cache cache = Cache::warm;
    std::string host;
    std::vector<EvaluationRecord> evaluations;
};

}  // namespace perfcal
