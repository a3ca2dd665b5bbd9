#pragma once

#include "bench/supervisor/worker.h"
#include "cli/commands/commands.h"
#include "cli/measuring/jobs.h"
#include "cli/measuring/wide_integers.h"
#include "engine/sizes/size_chooser.h"

namespace perfcal {

/// How long an execution must have run, besides a hundred times its estimate, to have hung.
inline constexpr double overdue_s = 2;

struct Visit {
    CellRecord record;
    Costs costs;  ///< if it was measured

    const Failure* failure() const { return std::get_if<Failure>(&record.result); }
    const Skipped* skipped() const { return std::get_if<Skipped>(&record.result); }
    bool is_measured() const { return std::holds_alternative<Measurement>(record.result); }
};

/// Has workers run cells, within the deadlines and the budget.
class Visitor {
public:
    /// `budget_end` is on the clock of `now_s`. `tick` is called often, and may throw to stop the run.
    Visitor(const CalibrateOptions& options, const Topology& topology, double budget_end, Tick tick);

    /// Compiles the host code of all the series, on every core.
    void compile(const std::vector<Series*>& all);

    /// Notes in the series what the worker learnt of its code, but adds no result to it. The first cell of
    /// each kind is checked again with wide integers, unless `widens` is false.
    Visit visit(Worker& worker, Series& series, const Cell& cell, const Sampling& sampling, uint32_t seed,
                bool widens = true);

    double reference_limit_s() const;

    Jobs jobs;
    double end;  ///< of the measuring; earlier than the budget's, for stopping, storing and printing
    int timeouts = 0;

private:
    Deadlines deadlines(const Series& series, const Cell& cell) const;
    Visit run_job(Worker& worker, Series& series, const Cell& cell, CellRequest request);
    void check_wide_integers(Worker& worker, Series& series, const Cell& cell, CellRequest request,
                             Visit& visit);

    const CalibrateOptions& options_;
    Tick tick_;
    WideIntegers wide_integers_;

    /// The variant that has run in each library, by worker, process, codelet and library.
    std::map<std::tuple<const Worker*, int, std::string, std::string>, std::string> library_users_;
};

/// The worker of the device's back end.
std::filesystem::path executable_for(const DeviceInfo& device);

/// How many workers may compile for the device at once.
size_t most_compilers(const DeviceInfo& device, int cores);

/// What to store for a series all of whose sizes were skipped.
CellRecord nothing_fits(const Series& series);

/// A device that has twice failed to start would only keep everything else waiting.
class FailedStarts {
public:
    void note(const Visit& visit) {
        const Failure* failure = visit.failure();
        failure != nullptr && failure->phase == Phase::start ? in_a_row_.push_back(*failure)
                                                             : in_a_row_.clear();
    }

    /// What every further visit would come to; null while there is hope.
    const Failure* verdict() const { return in_a_row_.size() >= 2 ? &in_a_row_.back() : nullptr; }

private:
    std::vector<Failure> in_a_row_;
};

/// A series' share of the budget. An accelerator is used for larger sizes, whose data takes longer to make,
/// copy and check.
inline double weight_on(const DeviceInfo& device) {
    return device.identity.resource == host_resource ? 1 : 3;
}

}  // namespace perfcal
