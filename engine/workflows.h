#pragma once

#include "engine/learning/findings.h"
#include "engine/tuning/tuners.h"
#include "models/comparison/comparison.h"
#include "serve/query/gaps.h"

namespace perfcal::engine {

// Each of these throws `Error` on bad input, before the database is created or written. A kernel's or a
// driver's failure is part of the result.

struct Calibration : RunResult {
    Tunings tunings;
    std::vector<FittedModel> models;
    std::vector<HealthCheck> rates;  ///< those that have an expected value
};

/// Measures, verifies and models what has no current model.
Calibration calibrate(const Request& request, const Context& context);

/// Finds the fastest configurations, and models them.
Calibration tune(const Request& request, const TuneRequest& tuning, const Context& context);

struct ModelTest {
    const VariantModel* model = nullptr;
    const Series* series = nullptr;
    Validation validation;

    const SeriesRecord& record() const { return model->pool.record(); }
    bool holds() const { return validation.validity == Validity::holds && !series->results.failure; }
};

struct ValidationRun : RunResult {
    std::unique_ptr<Snapshot> snapshot;
    std::vector<ModelTest> tests;  ///< those that ran
    Gaps gaps{Cache::warm, false};
    ExitStatus exit_status = ExitStatus::ok;
};

/// Tests the served models at up to `points` fresh sizes each.
ValidationRun validate(const Request& request, int points, const Context& context);

struct Qualification : RunResult {
    std::unique_ptr<RunSet> before;
    std::unique_ptr<RunSet> after;            ///< this run, with the faults of earlier ones under its label
    std::optional<RunComparison> comparison;  ///< of those two
    std::set<std::string> busy_devices;
    ExitStatus exit_status = ExitStatus::ok;  ///< where there is no comparison
};

/// Checks and times one plan in many processes, and compares that with an earlier run if one is named.
Qualification qualify(const Request& request, const QualifyRequest& qualifying, const Context& context);

struct HealthRun : RunResult {
    std::vector<HealthCheck> checks;  ///< device by device

    Health health() const { return health_of(checks, !was_interrupted); }
};

/// Holds each device against what its own hardware leads to expect. The request's codelets are run too, for
/// their results alone.
HealthRun check(const Request& request, const CheckRequest& checking, const Context& context);

struct Learning {
    struct Written {
        std::string symbol;
        std::vector<std::string> devices;
        size_t entries = 0;
    };

    std::filesystem::path folder;
    std::string host;
    std::vector<starpu::SizeValues> runs;
    Findings findings;
    std::optional<int64_t> run_id;  ///< if anything new was stored
    bool was_interrupted = false;

    // These are empty if the folder is unchanged.
    std::vector<Written> symbols;
    std::vector<std::string> files;
    std::filesystem::path mapping_file;
    std::filesystem::path backup;
};

/// Models a StarPU application's own tasks, and writes its model files for every size. A program that fails
/// is bad input.
Learning learn_starpu(const LearnRequest& request, const Context& context);

/// A failure, as small as it could be made.
struct Reproduction {
    SeriesResults failed;  ///< with the smallest failure found in place of the stored one
    Sizes first_seen_at;
    StoredRun run;
    std::optional<Codelet> codelet;     ///< nothing for a transfer or a probe
    std::optional<std::string> device;  ///< its id now; nothing if it is absent
    bool is_confirmed = false;          ///< it failed again just now
    bool is_rare = false;               ///< not at the first try
};

/// The first fault of the newest run that has one on these devices and of this variant, if any is given.
/// `words` may name a run, a codelet, or both.
Reproduction find_failure(const std::vector<std::string>& words, const std::vector<std::string>& devices,
                          const std::string& variant, const Invocation& invocation);

/// Makes that failure happen again, at ever smaller sizes. It stores nothing.
void reproduce(Reproduction& reproduction, double budget_s, const Context& context);

/// Compiles the built-ins' host code into this installation, for nodes that have no compiler.
void prebuild_built_ins(Executor& executor);

}  // namespace perfcal::engine
