#include "cli/tuning/live_search.h"

#include <algorithm>

namespace perfcal {

LiveSearch::LiveSearch(const tune::Space& space, Sizes sizes, const TuneOptions& options, uint64_t seed,
                       Evaluator& evaluator, std::vector<TrialRecord>& trace)
    : space_(space),
      sizes_(std::move(sizes)),
      search_(space, options.strategy, seed),
      evaluator_(evaluator),
      trace_(trace),
      batch_size_(evaluator.compilers()),
      left_(options.evaluations.value_or(SIZE_MAX)) {
    // When evaluations are scarcer than time, each choice should know of nearly all before it.
    if (options.strategy == tune::Strategy::model)
        batch_size_ = std::clamp<size_t>(left_ / 20, 1, batch_size_);
}

void LiveSearch::recall(const std::map<Configuration, std::optional<double>>& known) {
    for (const auto& [configuration, time_us] : known) {
        const auto candidate = space_.find(configuration);
        if (!candidate) continue;
        search_.tell(*candidate, time_us);
        best_us_ = std::min(best_us_, time_us.value_or(INFINITY));
    }
}

std::vector<tune::Candidate> LiveSearch::start_batch() {
    std::vector<tune::Candidate> batch;
    std::vector<Configuration> configurations;
    if (!evaluator_.has_time_to_compile()) return batch;
    for (; batch.size() < batch_size_ && left_ > 0; --left_) {
        const auto candidate = search_.ask();
        if (!candidate) break;
        batch.push_back(*candidate);
        configurations.push_back(space_.configuration_of(*candidate));
    }
    evaluator_.start_compiling(configurations);
    return batch;
}

void LiveSearch::evaluate(const tune::Candidate& candidate) {
    const Configuration configuration = space_.configuration_of(candidate);
    TrialRecord trial = evaluator_.time(configuration, sizes_, TrialStage::search, best_us_);
    search_.tell(candidate, trial.time_us);
    best_us_ = std::min(best_us_, trial.time_us.value_or(INFINITY));
    trace_.push_back(std::move(trial));
}

void LiveSearch::run(const std::vector<Configuration>& seeds, const std::function<double()>& end) {
    for (const auto& seed : seeds) {
        if (const auto candidate = space_.find(seed)) search_.suggest(*candidate);
    }
    try {
        evaluator_.end = end();
        for (std::vector<tune::Candidate> batch = start_batch(); !batch.empty();) {
            evaluator_.finish_compiling();
            std::vector<tune::Candidate> next;
            if (evaluator_.compiles_beside_timing()) next = start_batch();
            for (const auto& candidate : batch) {
                evaluator_.end = end();
                evaluate(candidate);
            }
            batch = evaluator_.compiles_beside_timing() ? std::move(next) : start_batch();
        }
    } catch (const Evaluator::OutOfTime&) {
        // What has been tried is stored.
    }
}

}  // namespace perfcal
