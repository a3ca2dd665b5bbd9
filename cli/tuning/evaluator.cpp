#include "cli/tuning/evaluator.h"

#include <algorithm>

#include "cli/output.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr double evaluation_sampling_s = 0.008;

// Beside the best so far: slower than the first gets one sample, and than the second is stopped.
constexpr double hopeless = 2;
constexpr double intolerable = 30;
constexpr double least_execution_limit_s = 1;

}  // namespace

Evaluator::Evaluator(const Session& session, const Workbench& bench, const Series& series,
                     StoredSearch& search, tune::TuningHistory& history)
    : asked_(session.options),
      limits_(session.options),
      bench_(bench),
      search_(search),
      history_(history),
      series_(series),
      seed_(session.seed),

      visitor_(limits_, session.inventory.topology, INFINITY, [this] { tick(); }),
      worker_(executable_for(*series.device)),
      compilers_(series, session.inventory.topology, limits_, visitor_, [this] { tick(); }) {}

void Evaluator::tick() const {
    bench_.tick();
    if (now_s() > end) throw OutOfTime{};
}

Series& Evaluator::with(const Configuration& configuration) {
    series_.results.record.tuning = Tuning::everywhere(configuration);
    return series_;
}

std::optional<Skipped> Evaluator::refusal(const Configuration& configuration, const Sizes& sizes) {
    return visitor_.jobs.refusal(with(configuration), sizes);
}

void Evaluator::new_process() {
    worker_.stop();
    ++seed_;
}

void Evaluator::note_price(const Sizes& sizes, const Visit& visit) {
    const Costs& costs = visit.costs;
    Price& price = prices_[sizes];
    price.reference_s = std::max(price.reference_s, costs.reference);
    const auto samples = static_cast<double>(fewest_samples(costs.execution));
    const double evaluation_s = 1e-3 + costs.handling + 3 * costs.execution +
                                std::max(evaluation_sampling_s, samples * costs.execution);
    if (evaluation_s >= price.evaluation_s) return;
    price.evaluation_s = evaluation_s;
    price.costs = {costs.execution, price.reference_s, costs.handling};
}

EvaluationRecord Evaluator::run(EvaluationRecord evaluation, const Sampling& sampling) {
    if (refusal(evaluation.configuration, evaluation.sizes)) return evaluation;
    if (const Failure* failure = compilers_.failure_of(evaluation.configuration)) {
        evaluation.failure = *failure;
        return evaluation;
    }
    bench_.progress.set_detail(describe(evaluation.configuration));
    const int processes = worker_.process_count();
    const Stopwatch visiting;
    Visit visit;
    try {
        visit = visitor_.visit(worker_, series_, chosen_cell(series_, evaluation.sizes), sampling, seed_,
                               evaluation.stage == SearchStage::check);
    } catch (const OutOfTime&) {
        worker_.stop();
        throw;
    }
    if (const Failure* failure = visit.failure()) {
        if (failure->phase == Phase::start || failure->phase == Phase::reference ||
            failure->outcome == Outcome::unsupported) {
            throw Unusable{evaluation.sizes, *failure};
        }
        evaluation.failure = *failure;
    } else if (const auto* measurement = std::get_if<Measurement>(&visit.record.result)) {
        evaluation.verification = measurement->verification;
        if (measurement->timings.empty()) return evaluation;
        evaluation.time_us = summarise(measurement->timings.front()).median_us;
        note_price(evaluation.sizes, visit);
        if (worker_.process_count() != processes) {
            const Costs& costs = visit.costs;
            process_start_s_ = std::max(0.0, visiting.seconds() - costs.first_use - costs.reference -
                                                 costs.handling - 6 * costs.execution);
        }
    } else if (visit.skipped()->is_busy) {
        throw Unusable{evaluation.sizes, {Outcome::unsupported, Phase::start, visit.skipped()->reason}};
    }
    return evaluation;
}

EvaluationRecord Evaluator::run_within_limit(const EvaluationRecord& wanted, const Sampling& sampling,
                                             double usual_us) {
    // The reference's deadline follows this one.
    const double reference_s = prices_.contains(wanted.sizes) ? prices_.at(wanted.sizes).reference_s : 0;
    double limit_s = std::max({least_execution_limit_s, intolerable * usual_us * 1e-6, reference_s});
    if (std::isinf(limit_s) && wanted.sizes == smallest()) limit_s = wait_limit_s;
    limits_.timeout_s = std::min(asked_.timeout_s, std::ceil(limit_s));
    EvaluationRecord evaluation = run(wanted, sampling);
    if (evaluation.failure && evaluation.failure->outcome == Outcome::timeout &&
        evaluation.failure->phase == Phase::execute && limits_.timeout_s < asked_.timeout_s) {
        evaluation.failure->cause += std::isfinite(usual_us)
                                         ? ", and cut short: it should take about " + format_time(usual_us)
                                         : ", and cut short: give a longer --budget, with --force";
    }
    return evaluation;
}

EvaluationRecord Evaluator::time(const Configuration& configuration, const Sizes& sizes, SearchStage stage,
                                 double to_beat_us) {
    // With no time to go by, a hang would cost the whole timeout. At the smallest size it shows sooner.
    if (stage == SearchStage::search && std::isinf(to_beat_us) && sizes != smallest()) {
        EvaluationRecord evaluation =
            run_within_limit({smallest(), configuration, stage}, {.caches = {}}, INFINITY);
        if (evaluation.failure && evaluation.failure->outcome == Outcome::timeout) {
            store(evaluation);
            return evaluation;
        }
    }
    EvaluationRecord evaluation = run_within_limit({sizes, configuration, stage},
                                                   {.caches = {search_.cache},
                                                    .seconds = evaluation_sampling_s,
                                                    .on_device_clock = false,
                                                    .give_up_us = hopeless * to_beat_us},
                                                   to_beat_us);
    if (evaluation.time_us || evaluation.failure) store(evaluation);
    return evaluation;
}

bool Evaluator::check(const Configuration& configuration, const Sizes& sizes, double usual_us) {
    const EvaluationRecord evaluation =
        run_within_limit({sizes, configuration, SearchStage::check}, {.caches = {}}, usual_us);
    if (evaluation.failure) store(evaluation);
    return !evaluation.failure;
}

void Evaluator::store(const EvaluationRecord& evaluation) {
    search_.record.libraries = series_.record().libraries;
    search_.record.build = series_.record().build;
    history_.add(evaluation);
    bench_.writer->add(search_, evaluation);
}

}  // namespace perfcal
