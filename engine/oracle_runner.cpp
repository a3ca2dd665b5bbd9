#include "engine/oracle_runner.h"

namespace perfcal::engine {

std::variant<double, Answer> OracleRunner::prepare(const Series& series, const Cell& cell,
                                                   CellRequest& request, Deadlines deadlines) {
    const Oracle& oracle = series.oracle.value();
    auto& job = std::get<KernelJob>(request.job);
    if (oracle.variant == series.variant &&
        series.record().tuning.at(cell.sizes) == default_configuration(*series.variant)) {
        job.repeats = !series.codelet->check;
        return 0.0;
    }
    if (!cell.with_reference) return 0.0;
    const std::tuple wanted(oracle.variant, cell.sizes, request.seed);
    if (saved_for_ == wanted) {
        job.saved = saved_;
        return 0.0;
    }

    const ActivityTimer timer(Activity::references);
    std::optional<KernelJob> oracles_job = run_.jobs.make_for_oracle(series, cell.sizes);
    Answer answer = Skipped{};
    if (oracles_job) {
        saved_for_.reset();
        oracles_job->saves_to = file_.emplace().path();
        oracles_job->probes_outputs = job.probes_outputs;
        deadlines.execution = deadlines.reference;
        deadlines.lazy_loading = oracle.device->has_lazy_loading ? deadlines.reference : 0;
        answer = ask(series,
                     {oracle.device->ordinal,
                      oracle.device->memory_bytes,
                      request.seed,
                      {.caches = {}, .is_first_the_sample = true},
                      *oracles_job},
                     deadlines);
    }
    if (const auto* measured = std::get_if<Measured>(&answer)) {
        const bool is_reference =
            series.codelet->reference_variant && oracle.variant == &*series.codelet->reference_variant;
        saved_for_ = wanted;
        job.saved = saved_ = {oracles_job->saves_to, saved_.serial + 1, oracle.label(),
                              is_reference ? Verification::full : Verification::agreement};
        return measured->costs.handling + measured->costs.execution;
    }
    auto* failure = std::get_if<Failure>(&answer);
    if (std::holds_alternative<Skipped>(answer) ||
        (failure != nullptr && failure->outcome == Outcome::unsupported)) {
        job.repeats = true;
        return 0.0;
    }
    if (failure != nullptr) {
        failure->cause =
            fmt::format("in {}, which gives the expected outputs: {}", oracle.label(), failure->cause);
        failure->phase = Phase::reference;
    } else {
        std::get<CutOff>(answer).phase = Phase::reference;
    }
    return answer;
}

Answer OracleRunner::ask(const Series& series, const CellRequest& request, const Deadlines& deadlines) {
    const Oracle& oracle = series.oracle.value();
    if (oracle.device == series.device) return ask_own_worker_(*oracle.variant, request, deadlines);
    auto& worker = workers_[oracle.device];
    if (!worker) worker = run_.executor.worker(oracle.device->identity.backend);
    worker->send(request);
    try {
        return worker->wait(deadlines, tick_);
    } catch (...) {
        worker->stop();  // or its answer would be taken for the next request's
        throw;
    }
}

}  // namespace perfcal::engine
