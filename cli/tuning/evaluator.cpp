#include "cli/tuning/evaluator.h"

#include <algorithm>

#include "cli/output.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr double trial_sampling_s = 0.008;

// Beside the best so far: slower than the first gets one sample, and than the second is stopped.
constexpr double hopeless = 2;
constexpr double intolerable = 30;
constexpr double least_execution_limit_s = 1;

}  // namespace

Evaluator::Evaluator(const Session& session, const Workbench& bench, const Series& series,
                     StoredSearch& search, tune::Experience& experience)
    : asked_(session.options),
      limits_(session.options),
      bench_(bench),
      search_(search),
      experience_(experience),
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
    const double trial_s =
        1e-3 + costs.handling + 3 * costs.execution + std::max(trial_sampling_s, samples * costs.execution);
    if (trial_s >= price.trial_s) return;
    price.trial_s = trial_s;
    price.costs = {costs.execution, price.reference_s, costs.handling};
}

TrialRecord Evaluator::run(TrialRecord trial, const Sampling& sampling) {
    if (refusal(trial.configuration, trial.sizes)) return trial;
    if (const Failure* failure = compilers_.failure_of(trial.configuration)) {
        trial.failure = *failure;
        return trial;
    }
    bench_.progress.set_detail(describe(trial.configuration));
    const int processes = worker_.process_count();
    const Stopwatch visiting;
    Visit visit;
    try {
        visit = visitor_.visit(worker_, series_, chosen_cell(series_, trial.sizes), sampling, seed_,
                               trial.stage == TrialStage::check);
    } catch (const OutOfTime&) {
        worker_.stop();
        throw;
    }
    if (const Failure* failure = visit.failure()) {
        if (failure->phase == Phase::start || failure->phase == Phase::reference ||
            failure->outcome == Outcome::unsupported) {
            throw Unusable{trial.sizes, *failure};
        }
        trial.failure = *failure;
    } else if (const auto* measurement = std::get_if<Measurement>(&visit.record.result)) {
        trial.verification = measurement->verification;
        if (measurement->timings.empty()) return trial;
        trial.time_us = summarise(measurement->timings.front()).median_us;
        note_price(trial.sizes, visit);
        if (worker_.process_count() != processes) {
            const Costs& costs = visit.costs;
            process_start_s_ = std::max(0.0, visiting.seconds() - costs.first_use - costs.reference -
                                                 costs.handling - 6 * costs.execution);
        }
    } else if (visit.skipped()->is_busy) {
        throw Unusable{trial.sizes, {Outcome::unsupported, Phase::start, visit.skipped()->reason}};
    }
    return trial;
}

TrialRecord Evaluator::run_within_limit(const TrialRecord& wanted, const Sampling& sampling,
                                        double usual_us) {
    // The reference's deadline follows this one.
    const double reference_s = prices_.contains(wanted.sizes) ? prices_.at(wanted.sizes).reference_s : 0;
    double limit_s = std::max({least_execution_limit_s, intolerable * usual_us * 1e-6, reference_s});
    if (std::isinf(limit_s) && wanted.sizes == smallest()) limit_s = patience_s;
    limits_.timeout_s = std::min(asked_.timeout_s, std::ceil(limit_s));
    TrialRecord trial = run(wanted, sampling);
    if (trial.failure && trial.failure->outcome == Outcome::timeout &&
        trial.failure->phase == Phase::execute && limits_.timeout_s < asked_.timeout_s) {
        trial.failure->cause += std::isfinite(usual_us)
                                    ? ", and cut short: it should take about " + format_time(usual_us)
                                    : ", and cut short: give a longer --budget, with --force";
    }
    return trial;
}

TrialRecord Evaluator::time(const Configuration& configuration, const Sizes& sizes, TrialStage stage,
                            double to_beat_us) {
    // With no time to go by, a hang would cost the whole timeout. At the smallest size it shows sooner.
    if (stage == TrialStage::search && std::isinf(to_beat_us) && sizes != smallest()) {
        TrialRecord trial = run_within_limit({smallest(), configuration, stage}, {.caches = {}}, INFINITY);
        if (trial.failure && trial.failure->outcome == Outcome::timeout) {
            store(trial);
            return trial;
        }
    }
    TrialRecord trial = run_within_limit({sizes, configuration, stage},
                                         {.caches = {search_.cache},
                                          .seconds = trial_sampling_s,
                                          .on_device_clock = false,
                                          .give_up_us = hopeless * to_beat_us},
                                         to_beat_us);
    if (trial.time_us || trial.failure) store(trial);
    return trial;
}

bool Evaluator::check(const Configuration& configuration, const Sizes& sizes, double usual_us) {
    const TrialRecord trial =
        run_within_limit({sizes, configuration, TrialStage::check}, {.caches = {}}, usual_us);
    if (trial.failure) store(trial);
    return !trial.failure;
}

void Evaluator::store(const TrialRecord& trial) {
    search_.record.libraries = series_.record().libraries;
    search_.record.build = series_.record().build;
    experience_.add(trial);
    bench_.writer->add(search_, trial);
}

}  // namespace perfcal
