#pragma once

#include "engine/learning/program.h"
#include "engine/learning/run_chooser.h"
#include "engine/learning/symbols.h"
#include "engine/run.h"

namespace perfcal::engine {

/// Runs a program until it knows each symbol's buffers, and its times on each `Arch`.
class Learner {
public:
    Learner(const Application& application, StarpuProgram& program, const Context& context, double budget_s);

    /// Throws `Error` if the program fails, hangs or ignores the sizes.
    void learn();

    /// For the last time. It may follow an interrupted `learn`.
    void find_all_shapes() {
        find_shapes(true, [] {});
    }

    Symbols symbols;
    std::vector<starpu::SizeValues> runs;

private:
    using SteeringBySymbol = std::map<std::string, starpu::Steering>;

    struct Target {
        RunChooser chooser;
        double spent_s = 0;
        size_t last_place = 0;
    };

    // These return false if no more can be done.
    bool survey();
    bool run_next();
    bool run(size_t place, const std::optional<starpu::Arch>& aim, double expected_s);
    bool time_warm_up(const starpu::Arch& aim, size_t place, double expected_s);

    /// Nothing if the budget ends first.
    std::optional<StarpuProgram::Result> execute(size_t place, const SteeringBySymbol& steering,
                                                 starpu::Outliers outliers, double expected_s);

    void require_use_of_sizes(size_t least_sizes) const;
    void take(const StarpuProgram::Result& result, size_t place, const SteeringBySymbol& steering);
    void count_run(size_t place, double seconds, const std::optional<starpu::Arch>& aim);
    void find_shapes(bool is_last, const Tick& tick);

    SteeringBySymbol steering_at(size_t place, const std::optional<starpu::Arch>& aim) const;
    std::set<starpu::Arch> wanted_of(const Symbol& symbol, size_t place,
                                     const std::optional<starpu::Arch>& aim) const;

    /// Whether another `Arch` is far faster at each of its symbols.
    bool is_outrun(const starpu::Arch& arch) const;

    const Application& application_;
    const std::vector<starpu::SizeValues> combinations_;
    StarpuProgram& program_;
    const Context& context_;
    const double budget_s_;
    const Budget budget_;
    const Tick tick_;
    starpu::Guesses guesses_;
    RunChooser any_run_;  ///< only for what a run with no aim may take
    std::map<starpu::Arch, Target> targets_;
    std::map<std::string, std::set<starpu::Arch>> keeping_first_;
    std::set<starpu::WorkerType> with_warm_up_;
    std::map<std::string, size_t> runs_when_searched_;
    double startup_s_ = INFINITY;
};

}  // namespace perfcal::engine
