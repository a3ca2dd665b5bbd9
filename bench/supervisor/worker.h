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

using Answer = std::variant<Inventory, Use, Compiled, Measured, Skipped, Failure, CutOff>;

/// A back end's process: started on demand, reused while healthy, and replaced after any failure.
class Worker {
public:
    explicit Worker(std::filesystem::path executable) : executable_(std::move(executable)) {}

    /// Sending is apart from waiting so that several workers can be busy at once.
    void send(Request request);
    Answer wait(const Deadlines& deadlines, const Tick& tick);

    /// The answer, if it has come or a deadline has passed. It does not wait.
    std::optional<Answer> poll(const Deadlines& deadlines) { return look(deadlines, false); }

    void stop();

    /// The processor time of its present process.
    double cpu_seconds() const { return child_ ? child_->cpu_seconds() : 0; }

    /// How many processes it has had; the current one has this number.
    int process_count() const { return process_count_; }

    /// How many executions of the last request reached their check.
    int checks() const { return checks_; }

    /// What the last request's kernel loaded, if it came so far.
    const std::optional<Loaded>& loaded() const { return loaded_; }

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

    std::optional<Answer> look(const Deadlines& deadlines, bool may_wait);
    std::optional<Answer> await_reply(const Deadlines& deadlines, bool may_wait);
    bool note_progress(Reply& reply);
    std::optional<Answer> read_replies();
    Failure fail(Outcome outcome, Phase phase, std::string cause);
    Failure explain_death(Phase phase);

    std::filesystem::path executable_;
    std::optional<Channel> channel_;
    std::optional<Child> child_;
    int process_count_ = 0;
    Progress progress_;
    int checks_ = 0;
    std::optional<Loaded> loaded_;
    std::optional<CellRequest> cell_;  ///< the last request, if it was one
    bool is_building_verifier_ = false;
    bool may_verify_on_device_ = true;
};

}  // namespace perfcal
