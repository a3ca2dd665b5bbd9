#include "engine/tuning/evaluator.h"

#include <algorithm>

#include "core/units.h"
#include "engine/smaller_configuration.h"

namespace perfcal::engine {
namespace {

constexpr double evaluation_sampling_s = 0.008;
constexpr int busy_cores = 2;  // one waits for the device, and one runs the search

// Beside the best so far: slower than the first gets one sample, and than the second is abandoned. A finalist
// has earned more patience.
constexpr double one_sample_slowdown = 2;
constexpr double hopeless_slowdown = 3;
constexpr double hang_slowdown = 30;
constexpr double least_execution_limit_s = 1;

// In a search, an execution of this length is the whole evaluation: the finals look at the best again.
constexpr double one_execution_s = 0.02;

// So many with one message, while nothing has passed, come from the function and not from its configurations.
constexpr int most_same_exceptions = 12;

}  // namespace

Evaluator::Evaluator(Run& run, const Series& series, StoredSearch& search, tune::TuningHistory& history)
    : run_(run),
      search_(search),
      history_(history),
      series_(series),
      seed_(run.result.seed),
      compiles_beside_timing_(!runs_on_host(series.device->identity) &&
                              run.topology().cores >= 2 * busy_cores),
      unlimited_(run.executor, INFINITY),
      tick_([this] {
          run_.tick();
          if (budget_->is_spent()) throw OutOfTime{};
      }),
      device_(run, *series.device, unlimited_, tick_),
      pool_(run, *series.device,
            compiles_beside_timing_ ? run.topology().cores - busy_cores : run.topology().threads, tick_,
            true) {}

void Evaluator::within(const Budget& budget, const std::function<void()>& work) {
    const Budget* outer = std::exchange(budget_, &budget);
    try {
        work();
    } catch (...) {
        budget_ = outer;
        throw;
    }
    budget_ = outer;
}

std::vector<Configuration> Evaluator::compile(std::vector<Configuration> wanted, const Sizes& sizes,
                                              bool needs_all) {
    run_.jobs.compile_checking_code(series_, run_.request.compile_timeout_s, tick_);
    for (const auto& each : wanted) pool_.start(kernel_of(each, sizes));
    const auto is_ready = [&](const Configuration& each) { return pool_.is_done(kernel_of(each, sizes)); };
    pool_.wait([&] {
        return compiles_beside_timing_ &&
               (needs_all ? std::ranges::all_of(wanted, is_ready) : std::ranges::any_of(wanted, is_ready));
    });
    // One at a time, so that the search can refill the pool meanwhile.
    if (compiles_beside_timing_ && !needs_all) return {*std::ranges::find_if(wanted, is_ready)};
    return wanted;
}

Series& Evaluator::with(const Configuration& configuration) {
    series_.results.record.tuning = Tuning::everywhere(configuration);
    series_.may_shrink = false;
    return series_;
}

std::optional<Skipped> Evaluator::refusal(const Configuration& configuration, const Sizes& sizes) {
    return run_.jobs.refusal(with(configuration), sizes);
}

void Evaluator::new_round() {
    if (!series_.is_python()) device_.worker->stop();
    ++seed_;
}

void Evaluator::stop() {
    pool_.stop();
    new_round();
}

void Evaluator::note_cost(const Sizes& sizes, const Visit& visit) {
    const Costs& costs = visit.costs;
    Cost& cost = costs_by_size_[sizes];
    cost.reference_s = std::max(cost.reference_s, costs.reference);
    const auto samples = static_cast<double>(fewest_samples(costs.execution));
    const double executions_s =
        costs.execution >= long_execution_s
            ? costs.execution
            : 3 * costs.execution + std::max(evaluation_sampling_s, samples * costs.execution);
    const double evaluation_s = 1e-3 + costs.handling + executions_s;
    if (evaluation_s >= cost.evaluation_s) return;
    cost.evaluation_s = evaluation_s;
    cost.costs = {costs.execution, cost.reference_s, costs.handling};
}

EvaluationRecord Evaluator::run(EvaluationRecord evaluation, const Sampling& sampling) {
    if (refusal(evaluation.configuration, evaluation.sizes)) return evaluation;
    evaluation.failure = pool_.failure_of(kernel_of(evaluation.configuration, evaluation.sizes));
    if (evaluation.failure) return evaluation;
    device_.compile_timeout_s = pool_.timeout_s();
    device_.outlives_wrong_results = evaluation.stage == SearchStage::search;
    run_.observer.on_detail(describe(evaluation.configuration));
    const int processes = device_.worker->process_count;
    const double start_s = run_.elapsed_s();
    Visit visit;
    try {
        visit = device_.measure(series_, chosen_cell(series_, evaluation.sizes), sampling, seed_,
                                evaluation.stage == SearchStage::check);
    } catch (const OutOfTime&) {
        device_.worker->stop();
        throw;
    }
    if (const Failure* failure = visit.failure()) {
        const bool always_raises = failure->is_harmless && !series_.has_passed &&
                                   ++exceptions_[failure->cause] == most_same_exceptions;
        if (always_raises || failure->phase == Phase::start || failure->phase == Phase::reference ||
            failure->outcome == Outcome::unsupported) {
            throw Unusable{{.sizes = evaluation.sizes, .failure = *failure}};
        }
        evaluation.failure = *failure;
    } else if (const auto* measurement = std::get_if<Measurement>(&visit.record.result)) {
        evaluation.verification = measurement->verification;
        if (measurement->timings.empty()) return evaluation;
        evaluation.time_us = summarise(measurement->timings.front()).median_us;
        note_cost(evaluation.sizes, visit);
        if (device_.worker->process_count != processes) {
            const Costs& costs = visit.costs;
            process_start_s_ = std::max(0.0, run_.elapsed_s() - start_s - costs.first_use - costs.reference -
                                                 costs.handling - 6 * costs.execution);
        }
    } else if (visit.skipped()->is_busy) {
        throw Unusable{{.sizes = evaluation.sizes,
                        .failure = Failure{Outcome::unsupported, Phase::start, visit.skipped()->reason}}};
    } else if (const int64_t limit = visit.skipped()->largest_group;
               limit > 0 && largest_group_of(series_, evaluation.sizes) > limit) {
        evaluation.failure = {Outcome::launch_error, Phase::prepare, visit.skipped()->reason, "",
                              /*is_misfit=*/true};
    }
    return evaluation;
}

EvaluationRecord Evaluator::run_within_limit(const EvaluationRecord& wanted, const Sampling& sampling,
                                             double usual_us) {
    // The reference's deadline follows this one.
    const double reference_s =
        costs_by_size_.contains(wanted.sizes) ? costs_by_size_.at(wanted.sizes).reference_s : 0;
    const double slowdown = wanted.stage == SearchStage::search || wanted.stage == SearchStage::survey
                                ? hopeless_slowdown
                                : hang_slowdown;
    double limit_s = std::max({least_execution_limit_s, slowdown * usual_us * 1e-6, reference_s});
    if (std::isinf(limit_s) && wanted.sizes == smallest()) limit_s = first_timeout_s;
    device_.timeout_s = std::min(run_.request.timeout_s, std::ceil(10 * limit_s) / 10);
    EvaluationRecord evaluation = run(wanted, sampling);
    if (evaluation.failure && evaluation.failure->outcome == Outcome::timeout &&
        evaluation.failure->phase == Phase::execute && device_.timeout_s < run_.request.timeout_s) {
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
    EvaluationRecord evaluation = run_within_limit(
        {sizes, configuration, stage},
        {.caches = {search_.cache},
         .seconds = evaluation_sampling_s,
         .on_device_clock = false,
         .give_up_us = one_sample_slowdown * to_beat_us,
         .is_first_the_sample =
             search_.cache == Cache::warm &&
             is_slow_at(sizes, stage == SearchStage::finals ? long_execution_s : one_execution_s)},
        to_beat_us);
    if (evaluation.time_us || evaluation.failure) store(evaluation);
    return evaluation;
}

bool Evaluator::check(const Configuration& configuration, const Sizes& sizes, double usual_us) {
    const EvaluationRecord evaluation = run_within_limit(
        {sizes, configuration, SearchStage::check},
        {.caches = {}, .is_first_the_sample = 1e-6 * usual_us >= long_execution_s}, usual_us);
    if (evaluation.failure) store(evaluation);
    return !evaluation.failure;
}

void Evaluator::store(const EvaluationRecord& evaluation) {
    search_.record.libraries = series_.record().libraries;
    search_.record.build = series_.record().build;
    history_.add(evaluation);
    run_.writer->add(search_, evaluation);
}

}  // namespace perfcal::engine
