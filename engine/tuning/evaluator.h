#pragma once

#include "engine/compile_pool.h"
#include "engine/device_handle.h"
#include "engine/search/tuning_history.h"
#include "engine/sizes/size_grid.h"
#include "engine/verification.h"

namespace perfcal::engine {

/// Verifies and times configurations of one series in workers, and stores each evaluation.
class Evaluator {
public:
    /// Thrown by the methods that wait, once the budget of `within` has ended.
    struct OutOfTime {};

    /// Thrown if the device does not start or the reference does not run, which no configuration can help.
    struct Unusable {
        EvaluationRecord evaluation;
    };

    /// What one more evaluation at a size would take.
    struct Cost {
        double evaluation_s = INFINITY;
        double reference_s = 0;  ///< paid once in each process
        Costs costs;
    };

    Evaluator(Run& run, const Series& series, StoredSearch& search, tune::TuningHistory& history);

    /// The budget may change meanwhile.
    void within(const Budget& budget, const std::function<void()>& work);

    /// Why the configuration cannot run at these sizes, if it cannot.
    std::optional<Skipped> refusal(const Configuration& configuration, const Sizes& sizes);

    /// Else a cheap check stands in for it.
    bool needs_reference(const Sizes& sizes) const { return chosen_cell(series_, sizes).with_reference; }

    CompilePool& pool() { return pool_; }
    Program kernel_of(const Configuration& configuration, const Sizes& sizes) const {
        return program_for(*series_.codelet, *series_.variant, configuration, sizes, *series_.device);
    }

    /// A configuration must have been through this before it is tried. Unless `needs_all`, one of them is
    /// enough, and it gives those that are ready. On a device that runs on the compilers' cores, it waits for
    /// every compilation, so that no timing is disturbed.
    std::vector<Configuration> compile(std::vector<Configuration> wanted, const Sizes& sizes,
                                       bool needs_all = true);

    /// Has neither a time nor a failure if the configuration cannot run at these sizes. One that is far
    /// slower than `to_beat_us` is cut short.
    EvaluationRecord time(const Configuration& configuration, const Sizes& sizes, SearchStage stage,
                          double to_beat_us = INFINITY);

    /// Returns whether it passed, or could not be run. `usual_us` is its time at these sizes or larger ones.
    /// Only a failure is stored.
    bool check(const Configuration& configuration, const Sizes& sizes, double usual_us);

    void store(const EvaluationRecord& evaluation);

    /// The next evaluation has other inputs, and a fresh process unless that would have to import and compile
    /// everything again, as Python's would.
    void new_round();

    /// Ends the workers, which returns their memory. A Python function's lives on, for its model.
    void stop();
    std::shared_ptr<Worker> warm_worker() const { return series_.is_python() ? device_.worker : nullptr; }

    /// Whether executions there take so long that one is a fair sample.
    bool is_slow_at(const Sizes& sizes, double least_s = long_execution_s) const {
        return costs_by_size_.contains(sizes) && costs_by_size_.at(sizes).costs.execution >= least_s;
    }

    /// Whether a Python function has shown nothing to compare.
    bool lacks_outputs() const { return series_.record().details.contains(has_no_outputs); }

    const std::map<Sizes, Cost>& costs_by_size() const { return costs_by_size_; }
    double round_start_s() const { return series_.is_python() ? 0 : process_start_s_; }

    double first_timeout_s = INFINITY;  ///< for an execution at the smallest size, before any has a time

private:
    Series& with(const Configuration& configuration);
    EvaluationRecord run(EvaluationRecord evaluation, const Sampling& sampling);
    EvaluationRecord run_within_limit(const EvaluationRecord& wanted, const Sampling& sampling,
                                      double usual_us);
    Sizes smallest() const { return small_awkward(search_.record.codelet.sizes); }
    void note_cost(const Sizes& sizes, const Visit& visit);

    Run& run_;
    StoredSearch& search_;
    tune::TuningHistory& history_;
    Series series_;
    uint32_t seed_;
    const bool compiles_beside_timing_;
    const Budget unlimited_;  ///< the device's: an evaluation that overruns is dropped, and not judged
    const Budget* budget_ = &unlimited_;
    const Tick tick_;
    DeviceHandle device_;
    CompilePool pool_;
    std::map<Sizes, Cost> costs_by_size_;
    double process_start_s_ = 0;
    std::map<std::string, int> exceptions_;  ///< by their cause
};

}  // namespace perfcal::engine
