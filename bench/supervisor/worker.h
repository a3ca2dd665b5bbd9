#pragma once

#include <cmath>
#include <filesystem>
#include <optional>

#include "bench/protocol/channel.h"
#include "bench/protocol/messages.h"
#include "bench/supervisor/child.h"
#include "core/stopwatch.h"

namespace perfcal {

/// How long each phase of a request may take, in seconds.
struct Deadlines {
    double start = 30;
    double compile = 60;
    double handling = 60;  ///< to prepare, or to verify
    double reference = 30;
    double execution = 10;
    double execution_slack = 0.1;  ///< perfcal's own work between two executions
    double lazy_loading = 0;       ///< more for the first execution, in which a driver may compile

    /// When the budget ends (see `now_s`). After that an execution is cut off once it has run for
    /// `execution_grace`, and any other phase after `grace`.
    double cut_off_at = INFINITY;
    double grace = 0;
    double execution_grace = 0;
};

/// The budget ended during a request.
struct CutOff {
    Phase phase;
    double seconds_in_phase;
};

using Answer = std::variant<Inventory, Use, Sensors, Compiled, Measured, Skipped, Failure, CutOff>;

/// Runs requests for one back end, in a process that is started on demand, reused while healthy, and replaced
/// after any failure.
class Worker {
public:
    virtual ~Worker() = default;

    /// Sending is separate from waiting so that several workers can be busy at once.
    virtual void send(WorkerRequest request) = 0;

    /// The answer, if it has come or a deadline has passed. It waits a moment at most.
    virtual std::optional<Answer> poll(const Deadlines& deadlines, bool may_wait) = 0;

    /// If `tick` throws, the worker is stopped, or its answer would be taken for the next request's.
    Answer wait(const Deadlines& deadlines, const Tick& tick) {
        try {
            for (;;) {
                if (auto answer = poll(deadlines, true)) return std::move(*answer);
                if (tick) tick();
            }
        } catch (...) {
            stop();
            throw;
        }
    }

    virtual void stop() = 0;

    /// The processor time of its present process.
    virtual double cpu_seconds() const = 0;

    enum class State { stopped, idle, busy };

    State state = State::stopped;
    int process_count = 0;         ///< the current one has this number
    int checks = 0;                ///< executions of the last request that reached their check
    std::optional<Loaded> loaded;  ///< by the last request's kernel, if it came so far
};

class WorkerProcess : public Worker {
public:
    explicit WorkerProcess(std::filesystem::path executable) : executable_(std::move(executable)) {}

    void send(WorkerRequest request) override;
    std::optional<Answer> poll(const Deadlines& deadlines, bool may_wait) override;
    void stop() override;
    double cpu_seconds() const override { return child_ ? child_->cpu_seconds() : 0; }

private:
    struct Progress {
        /// The limit that the user knows, and what is allowed on top of it.
        std::pair<double, double> limit(const Deadlines& deadlines) const;
        double grace(const Deadlines& deadlines) const;
        double loading(const Deadlines& deadlines) const {
            return executions == 1 ? deadlines.lazy_loading : 0;
        }

        Phase phase = Phase::start;
        int executions = 0;
        Stopwatch in_phase;
        Stopwatch since_last_look;
    };

    std::vector<std::string> command_for(const WorkerRequest& request) const;
    std::optional<Answer> await_reply(const Deadlines& deadlines, bool may_wait);
    bool note_progress(Reply& reply);
    std::optional<Answer> read_replies();
    bool may_go_on_after(const CellResult& result) const;
    Failure fail(Outcome outcome, std::string cause);
    Failure explain_death();

    std::filesystem::path executable_;
    std::vector<std::string> command_;  ///< of the present process
    std::optional<Channel> channel_;
    std::optional<Child> child_;
    Progress progress_;
    std::optional<CellRequest> cell_;  ///< the last request, if it was one
    bool is_building_verifier_ = false;
    bool may_verify_on_device_ = true;
};

}  // namespace perfcal
