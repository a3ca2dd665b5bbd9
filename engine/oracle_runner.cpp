#include "engine/oracle_runner.h"

#include "core/error.h"
#include "engine/search/space.h"

namespace perfcal::engine {
namespace {

/// The default if the requirements allow none.
Configuration some_allowed(const Variant& variant, const Sizes& sizes) {
    try {
        return tune::allowed_configuration(variant, {sizes});
    } catch (const Error&) {
        return default_configuration(variant);
    }
}

/// Whether the next oracle may take its place. A wrong result counts only if the codelet's check can find
/// one.
bool steps_aside(const Answer& answer, const Codelet& codelet) {
    const auto* failure = std::get_if<Failure>(&answer);
    if (failure == nullptr) return std::holds_alternative<Skipped>(answer);
    return failure->outcome == Outcome::unsupported ||
           (failure->outcome == Outcome::wrong_result && codelet.check);
}

Answer blamed_on(const Oracle& oracle, Answer answer) {
    if (auto* failure = std::get_if<Failure>(&answer)) {
        failure->cause =
            fmt::format("in {}, which gives the expected outputs: {}", oracle.label(), failure->cause);
        failure->phase = Phase::reference;
    } else {
        std::get<CutOff>(answer).phase = Phase::reference;
    }
    return answer;
}

}  // namespace

std::variant<double, Answer> OracleRunner::prepare(const Series& series, const Cell& cell,
                                                   CellRequest& request, const Deadlines& deadlines) {
    auto& job = std::get<KernelJob>(request.job);
    const Codelet& codelet = *series.codelet;
    const bool needs_sensitivity = with_sensitivity_.contains(series.variant);
    for (const Oracle& oracle : series.oracles) {
        std::optional<Series> own = as_series(oracle, series, cell.sizes);
        if (!own) continue;
        if (oracle.variant == series.variant &&
            own->record().tuning.at(cell.sizes) == series.record().tuning.at(cell.sizes))
            break;
        if (!cell.with_reference) return 0.0;
        const std::tuple wanted(oracle.variant, cell.sizes, request.seed);
        double seconds = 0;
        if (saved_for_ != wanted || (needs_sensitivity && !saved_.has_sensitivity)) {
            saved_for_.reset();
            const Answer answer = run(*own, series, cell.sizes, request.seed, deadlines);
            if (steps_aside(answer, codelet)) continue;
            const auto* measured = std::get_if<Measured>(&answer);
            if (measured == nullptr) return blamed_on(oracle, answer);
            const bool is_reference =
                codelet.reference_variant && oracle.variant == &*codelet.reference_variant;
            saved_for_ = wanted;
            saved_ = {file_.value().path(), saved_.serial + 1, oracle.label(),
                      is_reference ? Verification::full : Verification::agreement, needs_sensitivity};
            seconds = measured->costs.handling + measured->costs.execution;
        }
        job.saved = saved_;
        return seconds;
    }
    job.repeats = !codelet.check;
    return 0.0;
}

std::optional<Series> OracleRunner::as_series(const Oracle& oracle, const Series& series,
                                              const Sizes& sizes) {
    const Variant& variant = *oracle.variant;
    Configuration configuration = default_configuration(variant);
    if (!variant.tunables.empty() && unmet_requirement(variant, configuration, sizes) != nullptr) {
        const auto [known, is_new] = stand_ins_.try_emplace({&variant, sizes});
        if (is_new) known->second = some_allowed(variant, sizes);
        configuration = known->second;
    }
    Series own{.device = oracle.device,
               .codelet = series.codelet,
               .variant = &variant,
               .has_passed = series.has_passed};
    own.results.record.codelet = series.record().codelet;
    own.results.record.tuning = Tuning::everywhere(configuration);
    return run_.jobs.refusal(own, sizes) ? std::nullopt : std::optional(std::move(own));
}

Answer OracleRunner::run(Series& oracle, const Series& series, const Sizes& sizes, uint64_t seed,
                         Deadlines deadlines) {
    const ActivityTimer timer(Activity::references);
    run_.jobs.compile({&oracle}, run_.request.compile_timeout_s, tick_);
    run_.jobs.compile_at(oracle, sizes, run_.request.compile_timeout_s, tick_);
    if (auto failure = run_.jobs.build_failure(oracle, sizes)) return *failure;
    auto job = std::get<KernelJob>(run_.jobs.make(oracle, sizes, false, seed));
    job.saves_to = file_.emplace().path();
    job.saves_sensitivity = with_sensitivity_.contains(series.variant);
    deadlines.execution = deadlines.reference;
    deadlines.compile = run_.request.compile_timeout_s;
    deadlines.lazy_loading = oracle.device->has_lazy_loading ? deadlines.reference : 0;
    return ask(oracle, series,
               {oracle.device->ordinal,
                oracle.device->memory_bytes,
                seed,
                {.caches = {}, .is_first_the_sample = true},
                job},
               deadlines);
}

Answer OracleRunner::ask(const Series& oracle, const Series& series, const CellRequest& request,
                         const Deadlines& deadlines) {
    if (oracle.device == series.device) return ask_own_worker_(*oracle.variant, request, deadlines);
    auto& worker = workers_[oracle.device];
    if (!worker) worker = run_.executor.worker(oracle.device->identity.backend);
    run_.cards.send(worker, *oracle.device, request);
    return worker->wait(deadlines, tick_);
}

}  // namespace perfcal::engine
