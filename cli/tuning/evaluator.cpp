#include "cli/tuning/evaluator.h"

#include <algorithm>

#include "bench/supervisor/discovery.h"
#include "cli/installation.h"
#include "cli/output.h"
#include "core/backend.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr double sampling_s = 0.008;
constexpr int most_compilers = 8;  // the more are chosen at once, the less each choice knows

// Beside the best so far: slower than the first gets one sample, and than the second is stopped.
constexpr double hopeless = 2;
constexpr double intolerable = 30;
constexpr double least_execution_limit_s = 1;
constexpr double least_compile_limit_s = 5;

}  // namespace

Evaluator::Evaluator(const Session& session, const Workbench& bench, const Series& series,
                     const StoredSearch& search, tune::Experience& experience)
    : asked_(session.options),
      limits_(session.options),
      bench_(bench),
      search_(search),
      experience_(experience),
      series_(series),
      seed_(session.seed),
      compilers_(std::clamp(session.inventory.topology.threads, 1, most_compilers)),
      visitor_(limits_, session.inventory.topology, INFINITY, [this] { tick(); }),
      worker_(worker_for(*series.device)) {
    // One core waits for the device, and one runs the search.
    const int spare_cores = session.inventory.topology.cores - 2;
    if (series.device->identity.resource != host_resource && spare_cores >= 2) {
        compilers_ = std::min(spare_cores, most_compilers);
        is_beside_timing_ = true;
    }
}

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

void Evaluator::start_compiling(const std::vector<Configuration>& batch) {
    // A search that ran out of time has left these at work, and new ones take longer to start than that.
    if (!busy_workers_.empty()) finish_compiling();
    compiling_.clear();
    std::ranges::copy_if(batch, std::back_inserter(compiling_),
                         [&](const auto& each) { return !compiled_.contains(each); });
    since_compiling_ = {};
    if (series_.variant->backend == host_backend) return;
    while (compiling_workers_.size() < compiling_.size())
        compiling_workers_.emplace_back(worker_executable(private_folder(), series_.variant->backend));
    auto worker = compiling_workers_.begin();
    for (const auto& configuration : compiling_) {
        worker->send(
            CompileRequest{series_.device->ordinal, configured_function(*series_.variant, configuration)});
        busy_workers_[configuration] = &*worker++;
    }
}

void Evaluator::finish_compiling() {
    if (compiling_.empty()) return;
    bench_.progress.set_detail(fmt::format("compiling {}", compiling_.size()));
    std::deque<Series> all;
    for (const auto& configuration : compiling_) all.push_back(with(configuration));
    visitor_.compile(addresses_of(all));

    bool has_timeout = false;
    for (size_t i = 0; i < compiling_.size(); ++i) {
        std::optional<Failure> failure = visitor_.jobs.build_failure(all[i]);
        if (const auto busy = busy_workers_.find(compiling_[i]); busy != busy_workers_.end()) {
            const Answer answer =
                busy->second->wait({.compile = limits_.compile_timeout_s}, [this] { tick(); });
            busy_workers_.erase(busy);
            // Any other failure is found again, and judged, when the configuration is tried.
            const auto* own = std::get_if<Failure>(&answer);
            if (own != nullptr && own->phase == Phase::compile && own->outcome != Outcome::launch_error) {
                failure = compile_failures_[compiling_[i]] = *own;
            }
        }
        has_timeout |= failure && failure->outcome == Outcome::timeout;
        compiled_.insert(compiling_[i]);
    }
    compiling_.clear();
    if (has_timeout) return;
    last_compile_s_ = since_compiling_.seconds();
    slowest_compile_s_ = std::max(slowest_compile_s_, last_compile_s_);
    limits_.compile_timeout_s =
        std::min(asked_.compile_timeout_s, std::ceil(least_compile_limit_s + 10 * slowest_compile_s_));
}

void Evaluator::compile(const std::vector<Configuration>& all) {
    std::vector<Configuration> batch;
    for (const auto& configuration : all) {
        if (!compiled_.contains(configuration)) batch.push_back(configuration);
        if (batch.size() < compilers_ && &configuration != &all.back()) continue;
        start_compiling(std::exchange(batch, {}));
        finish_compiling();
    }
}

void Evaluator::stop_compilers() {
    compiling_.clear();
    busy_workers_.clear();
    compiling_workers_.clear();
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
        1e-3 + costs.handling + 3 * costs.execution + std::max(sampling_s, samples * costs.execution);
    if (trial_s >= price.trial_s) return;
    price.trial_s = trial_s;
    price.costs = {costs.execution, price.reference_s, costs.handling};
}

TrialRecord Evaluator::run(TrialRecord trial, const Sampling& sampling) {
    if (refusal(trial.configuration, trial.sizes)) return trial;
    if (compile_failures_.contains(trial.configuration)) {
        trial.failure = compile_failures_.at(trial.configuration);
        return trial;
    }
    bench_.progress.set_detail(describe(trial.configuration));
    const int processes = worker_.process_count();
    const Stopwatch visiting;
    Visit visit;
    try {
        visit = visitor_.visit(worker_, series_, chosen_cell(series_, trial.sizes), sampling, seed_);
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

TrialRecord Evaluator::time(const Configuration& configuration, const Sizes& sizes, TrialStage stage,
                            double to_beat_us) {
    // The reference's deadline follows this one.
    const double reference_s = prices_.contains(sizes) ? prices_.at(sizes).reference_s : 0;
    limits_.timeout_s = std::min(
        asked_.timeout_s,
        std::ceil(std::max({least_execution_limit_s, intolerable * to_beat_us * 1e-6, reference_s})));
    TrialRecord trial = run({sizes, configuration, stage}, {.caches = {search_.cache},
                                                            .seconds = sampling_s,
                                                            .on_device_clock = false,
                                                            .give_up_us = hopeless * to_beat_us});
    if (trial.failure && trial.failure->outcome == Outcome::timeout &&
        trial.failure->phase == Phase::execute && limits_.timeout_s < asked_.timeout_s) {
        trial.failure->cause += ", and cut short: another takes " + format_time(to_beat_us);
    }
    limits_.timeout_s = asked_.timeout_s;
    if (trial.time_us || trial.failure) store(trial);
    return trial;
}

bool Evaluator::check(const Configuration& configuration, const Sizes& sizes) {
    const TrialRecord trial = run({sizes, configuration, TrialStage::check}, {.caches = {}});
    if (trial.failure || trial.verification != Verification::none) store(trial);
    return !trial.failure;
}

void Evaluator::store(const TrialRecord& trial) {
    experience_.add(trial);
    bench_.writer->add(search_, trial);
}

}  // namespace perfcal
