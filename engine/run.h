#pragma once

#include <stop_token>

#include "db/run_writer.h"
#include "engine/budget.h"
#include "engine/card_users.h"
#include "engine/jobs.h"
#include "engine/selection.h"
#include "engine/wide_integers.h"
#include "formats/shards/shard.h"
#include "serve/model_store.h"

namespace perfcal::engine {

/// Is told how a run goes.
class Observer {
public:
    virtual ~Observer() = default;
    virtual void on_start(double /*most_seconds*/) {}
    virtual void on_stage(const std::string& /*stage*/) {}
    virtual void on_detail(const std::string& /*detail*/) {}  ///< of what is being done within the stage
    virtual void on_failure(const SeriesResults& /*series*/) {}
    virtual void on_tick() {}  ///< many times a second
    virtual void on_end() {}
};

/// Thrown by a workflow's `Tick`, once its caller has asked it to stop.
struct Interrupted {};

/// Where a workflow runs, and for whom. Its budget counts from when this is made.
struct Context {
    const Invocation& invocation;
    Executor& executor;
    Observer& observer;
    std::stop_token stop;          ///< ends the run in good order
    const Shard* shard = nullptr;  ///< if given, the run goes there and not into the database
    double start_s = executor.now_s();

    /// It ends so long after the start.
    Budget budget_of(double seconds) const { return {executor, start_s + seconds - executor.now_s()}; }

    /// To be called often.
    void tick() const {
        if (stop.stop_requested()) throw Interrupted{};
        observer.on_tick();
    }
};

/// What every workflow gives.
struct RunResult {
    /// Of the measuring alone.
    ExitStatus status() const;

    uint32_t seed = 0;
    std::filesystem::path database_path;
    std::optional<int64_t> run_id;  ///< if anything was stored
    double seconds = 0;
    std::unique_ptr<Selection> selection;
    Inventory inventory;
    std::deque<Series> series;        ///< they point into those two
    std::vector<Unavailable> absent;  ///< devices that were asked for
    bool was_interrupted = false;
    bool is_redundant = false;  ///< other ranks on this node have measured all its devices
};

/// One workflow under way, from finding the devices to the last stored cell.
class Run {
public:
    /// `extra_s` is what it will take after the budget.
    Run(Request own_request, const Context& context, RunResult& own_result, double extra_s = 0);

    /// Does the work, or as much as comes before the caller stops it, and closes the stored run.
    void until_stopped(const std::function<void()>& work);

    /// Reads the manifests, finds the devices and lists the series. Throws `Error` on bad input.
    void find_series(Purpose purpose, bool keeps_workers = false);

    /// Opens the database, and returns whether there is anything to measure. If there is not, nothing is
    /// stored, unless `missing` is given: a run that repeats another must show what it could not.
    bool start(RunKind kind, const std::optional<std::vector<Absence>>& missing = std::nullopt);

    /// On every core, before anything is timed.
    void compile_host_code(const std::vector<Series*>& all, const Budget& within);

    /// Adds the cell to the series and to the database.
    void store(Series& series, const CellRecord& cell);

    /// Does nothing if no run was stored.
    void store(const std::vector<HealthCheck>& checks);

    std::vector<FittedModel> fit_models();

    /// Publishes the shard, if there is one.
    void finish();

    double elapsed_s() const { return executor.now_s() - context_.start_s; }
    const Topology& topology() const { return result.inventory.topology; }
    WideIntegers& wide_integers() {
        return wide_integers_ ? *wide_integers_ : wide_integers_.emplace(executor);
    }

    const Request request;
    RunResult& result;
    Executor& executor;
    Observer& observer;
    const Budget budget;  ///< of the whole command
    const Tick tick;      ///< to be called often; it throws to stop the run
    Jobs jobs;
    CardUsers cards{result.inventory};  ///< every cell is sent through it
    std::optional<Database> database;   ///< open once there is something to measure
    std::optional<RunWriter> writer;
    int timeouts = 0;

private:
    const Context& context_;
    std::optional<WideIntegers> wide_integers_;
};

}  // namespace perfcal::engine
