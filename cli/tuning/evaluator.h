#pragma once

#include "cli/measuring/session.h"
#include "cli/qualification/diagnosis.h"
#include "cli/tuning/compilers.h"
#include "engine/search/tuning_history.h"
#include "engine/sizes/size_grid.h"

namespace perfcal {

/// Verifies and times configurations of one series in workers, and stores each evaluation.
class Evaluator {
public:
    /// Thrown by the methods that wait, once `end` has passed.
    struct OutOfTime {};

    /// Thrown if the device does not start or the reference does not run, which no configuration can help.
    struct Unusable {
        Sizes sizes;
        Failure failure;
    };

    /// What one more evaluation at a size would take.
    struct Price {
        double evaluation_s = INFINITY;
        double reference_s = 0;  ///< paid once in each process
        Costs costs;
    };

    Evaluator(const Session& session, const Workbench& bench, const Series& series, StoredSearch& search,
              tune::TuningHistory& history);

    /// Why the configuration cannot run at these sizes, if it cannot.
    std::optional<Skipped> refusal(const Configuration& configuration, const Sizes& sizes);

    /// Else a cheap check stands in for it.
    bool needs_reference(const Sizes& sizes) const { return chosen_cell(series_, sizes).with_reference; }

    /// A configuration must have been through these before it is tried.
    Compilers& compilers() { return compilers_; }

    /// Has neither a time nor a failure if the configuration cannot run at these sizes. One that is far
    /// slower than `to_beat_us` is cut short.
    EvaluationRecord time(const Configuration& configuration, const Sizes& sizes, SearchStage stage,
                          double to_beat_us = INFINITY);

    /// Returns whether it passed, or could not be run. `usual_us` is its time at these sizes or larger ones.
    /// Only a failure is stored.
    bool check(const Configuration& configuration, const Sizes& sizes, double usual_us);

    void store(const EvaluationRecord& evaluation);

    /// The next evaluation has a fresh process, and other inputs.
    void new_process();

    const std::map<Sizes, Price>& prices() const { return prices_; }
    double process_start_s() const { return process_start_s_; }

    double end = INFINITY;           ///< on the clock of `now_s`
    double wait_limit_s = INFINITY;  ///< with an execution at the smallest size, before any has a time

private:
    void tick() const;
    Series& with(const Configuration& configuration);
    EvaluationRecord run(EvaluationRecord evaluation, const Sampling& sampling);
    EvaluationRecord run_within_limit(const EvaluationRecord& wanted, const Sampling& sampling,
                                      double usual_us);
    Sizes smallest() const { return small_awkward(search_.record.codelet.sizes); }
    void note_price(const Sizes& sizes, const Visit& visit);

    const CalibrateOptions& asked_;
    CalibrateOptions limits_;  ///< the same, with the deadlines of the evaluation at hand
    const Workbench& bench_;
    StoredSearch& search_;
    tune::TuningHistory& history_;
    Series series_;
    uint32_t seed_;
    Visitor visitor_;
    Worker worker_;
    Compilers compilers_;
    std::map<Sizes, Price> prices_;
    double process_start_s_ = 0;
};

}  // namespace perfcal
