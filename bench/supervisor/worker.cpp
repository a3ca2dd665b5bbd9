#include "bench/supervisor/worker.h"

#include <sys/socket.h>

#include <cstring>
#include <utility>

#include "bench/supervisor/child.h"
#include "core/error.h"

namespace perfcal {

std::pair<double, double> WorkerProcess::Progress::limit(const Deadlines& deadlines) const {
    switch (phase) {
        case Phase::start: return {deadlines.start, 0};
        case Phase::compile: return {deadlines.compile, 0};
        case Phase::reference: return {deadlines.reference, 0};
        case Phase::prepare:
        case Phase::verify: return {deadlines.handling, 0};
        case Phase::execute: break;
    }
    return {deadlines.execution, deadlines.execution_slack + loading(deadlines)};
}

double WorkerProcess::Progress::grace(const Deadlines& deadlines) const {
    return phase == Phase::execute ? deadlines.execution_grace + loading(deadlines) : deadlines.grace;
}

std::vector<std::string> WorkerProcess::command_for(const WorkerRequest& request) const {
    const auto* cell = std::get_if<CellRequest>(&request);
    const auto* compilation = std::get_if<CompileRequest>(&request);
    if (const auto* job = cell != nullptr ? std::get_if<PythonJob>(&cell->job) : nullptr)
        return job->program.interpreter;
    if (compilation != nullptr && compilation->program.is_python()) return compilation->program.interpreter;
    // Any process can answer a question.
    return cell == nullptr && compilation == nullptr && child_ ? command_ : std::vector{executable_.string()};
}

void WorkerProcess::send(WorkerRequest request) {
    const std::vector<std::string> before = std::exchange(command_, command_for(request));
    if (child_ && (child_->has_ended() || command_ != before)) stop();
    if (child_) {
        // What it printed belongs to earlier requests. A new one's may be why it could not start.
        child_->take_output();
    } else {
        std::array<int, 2> ends{};
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            throw Error("cannot make a socket: {}", std::strerror(errno));
        }
        channel_.emplace(Descriptor(ends[0]));
        const Descriptor childs_end(ends[1]);
        child_.emplace(command_, childs_end.get());
        ++process_count;
    }
    auto* cell = std::get_if<CellRequest>(&request);
    if (cell != nullptr) cell->may_verify_on_device = may_verify_on_device_;
    cell_ = cell != nullptr ? std::optional(*cell) : std::nullopt;
    is_building_verifier_ = false;
    checks = 0;
    loaded.reset();
    progress_ = {};
    state = State::busy;
    channel_->send(encode(request));  // if the worker is gone, `wait` finds out why
}

std::optional<Answer> WorkerProcess::poll(const Deadlines& deadlines, bool may_wait) {
    auto answer = await_reply(deadlines, may_wait);
    if (answer && child_) state = State::idle;
    if (!answer || !std::holds_alternative<Failure>(*answer) || !is_building_verifier_ ||
        !may_verify_on_device_)
        return answer;
    // A driver whose compiler aborts or hangs may still copy well, and run libraries.
    may_verify_on_device_ = false;
    send(cell_.value());
    return std::nullopt;
}

std::optional<Answer> WorkerProcess::await_reply(const Deadlines& deadlines, bool may_wait) {
    if (child_->wait_briefly(channel_->fd(), may_wait)) {
        if (auto answer = read_replies()) return answer;
    } else if (child_->has_ended()) {
        return explain_death();
    }
    // A batch system that suspends the job stops this process too, and that time is not the worker's.
    if (std::exchange(progress_.since_last_look, {}).seconds() > 1) progress_.in_phase = {};
    const double elapsed = progress_.in_phase.seconds();
    if (const auto [limit, slack] = progress_.limit(deadlines); elapsed > limit + slack) {
        return fail(Outcome::timeout, fmt::format("not finished after {:g} s", limit));
    }
    if (now_s() > deadlines.cut_off_at && elapsed >= progress_.grace(deadlines)) {
        stop();
        return CutOff{progress_.phase, elapsed};
    }
    return std::nullopt;
}

/// Returns false if the reply ends the request.
bool WorkerProcess::note_progress(Reply& reply) {
    if (auto* libraries = std::get_if<Loaded>(&reply)) {
        loaded = std::move(*libraries);
        return true;
    }
    const auto* phase = std::get_if<Phase>(&reply);
    if (phase == nullptr) return false;
    is_building_verifier_ = *phase == Phase::start && cell_;
    progress_ = {*phase, progress_.executions + (*phase == Phase::execute ? 1 : 0)};
    checks += *phase == Phase::verify ? 1 : 0;
    return true;
}

std::optional<Answer> WorkerProcess::read_replies() {
    if (!channel_->read_more()) return explain_death();
    try {
        while (const auto message = channel_->next()) {
            Reply reply = decode_reply(*message);
            if (note_progress(reply)) continue;
            if (auto* inventory = std::get_if<Inventory>(&reply)) return std::move(*inventory);
            if (const auto* use = std::get_if<Use>(&reply)) return *use;
            if (const auto* sensors = std::get_if<Sensors>(&reply)) return *sensors;
            if (std::holds_alternative<Compiled>(reply)) return Compiled{};
            auto& result = std::get<CellResult>(reply);
            auto* failure = std::get_if<Failure>(&result);
            if (failure != nullptr && failure->output.empty()) failure->output = child_->take_output();
            if (!may_go_on_after(result)) stop();
            return std::visit([](auto& held) { return Answer{std::move(held)}; }, result);
        }
    } catch (const Error& error) {
        return fail(Outcome::crash, fmt::format("the worker sent garbage: {}", error.what()));
    }
    return std::nullopt;
}

bool WorkerProcess::may_go_on_after(const CellResult& result) const {
    if (std::holds_alternative<Measured>(result)) return true;
    // Its teardown has not run, and could not be trusted to. The process's end frees what the setup made.
    const auto* job = cell_ ? std::get_if<KernelJob>(&cell_->job) : nullptr;
    if (job != nullptr && job->call.teardown) return false;
    if (const auto* skipped = std::get_if<Skipped>(&result)) return skipped->reason != worker_out_of_memory;
    const auto& failure = std::get<Failure>(result);
    return failure.is_harmless ||
           (failure.outcome == Outcome::wrong_result && cell_ && cell_->outlives_wrong_result);
}

Failure WorkerProcess::fail(Outcome outcome, std::string cause) {
    Phase phase = progress_.phase;
    // When a driver compiles at the launch, a kernel can crash before the worker has seen it start.
    if (outcome == Outcome::crash && phase == Phase::compile && progress_.executions > 0)
        phase = Phase::execute;
    child_->kill();
    Failure failure{outcome, phase, std::move(cause), child_->take_output()};
    stop();
    return failure;
}

Failure WorkerProcess::explain_death() {
    // The socket closes a moment before the process can be waited for.
    if (!child_->wait_for_end(2, {})) return fail(Outcome::crash, "the worker closed its socket");
    const int status = child_->kill();
    Failure failure = fail(Outcome::crash, "");
    // A crash while a kernel is made ready or checked is not in its code.
    const auto* job = cell_ ? std::get_if<KernelJob>(&cell_->job) : nullptr;
    const bool is_in_kernel =
        job != nullptr && (failure.phase == Phase::execute || failure.phase == Phase::compile);
    failure.cause =
        cause_of_death(status, failure.output, is_in_kernel ? std::optional(job->program) : std::nullopt);
    return failure;
}

void WorkerProcess::stop() {
    const ActivityTimer timer(Activity::stopping_workers);
    state = State::stopped;
    child_.reset();
    channel_.reset();
}

}  // namespace perfcal
