#include "engine/tuning/live_search.h"

#include <algorithm>

namespace perfcal::engine {

LiveSearch::LiveSearch(const tune::Space& space, Sizes sizes, const TuneRequest& request, uint64_t seed,
                       Evaluator& evaluator, std::vector<EvaluationRecord>& trace)
    : space_(space),
      sizes_(std::move(sizes)),
      search_(space, request.strategy, seed),
      evaluator_(evaluator),
      trace_(trace),
      most_pending_(evaluator.pool().width()),
      left_(request.evaluations.value_or(SIZE_MAX)) {
    // When evaluations are scarcer than time, each choice should know of nearly all before it.
    if (request.strategy == tune::Strategy::model)
        most_pending_ = std::clamp<size_t>(left_ / 20, 1, most_pending_);
}

void LiveSearch::recall(const std::map<Configuration, std::optional<double>>& known) {
    for (const auto& [configuration, time_us] : known) {
        const auto candidate = space_.find(configuration);
        if (!candidate) continue;
        search_.tell(*candidate, time_us);
        best_us_ = std::min(best_us_, time_us.value_or(INFINITY));
    }
}

void LiveSearch::refill(const Budget& budget) {
    for (; pending_.size() < most_pending_ && left_ > 0 && evaluator_.pool().last_s() / 2 < budget.left_s();
         --left_) {
        const auto candidate = search_.ask();
        has_tried_all_ = !candidate;
        if (!candidate) return;
        pending_.push_back(space_.configuration_of(*candidate));
    }
}

void LiveSearch::evaluate(const Configuration& configuration) {
    EvaluationRecord evaluation = evaluator_.time(configuration, sizes_, SearchStage::search, best_us_);
    search_.tell(space_.find(configuration).value(), evaluation.time_us);
    std::erase(pending_, configuration);
    best_us_ = std::min(best_us_, evaluation.time_us.value_or(INFINITY));
    trace_.push_back(std::move(evaluation));
}

void LiveSearch::run(const std::vector<Configuration>& seeds, const std::function<Budget()>& ask_budget) {
    for (const auto& seed : seeds) {
        if (const auto candidate = space_.find(seed)) search_.suggest(*candidate);
    }
    Budget budget = ask_budget();
    try {
        evaluator_.within(budget, [&] {
            for (refill(budget); !pending_.empty(); refill(budget)) {
                for (const auto& configuration : evaluator_.compile(pending_, false)) {
                    budget = ask_budget();
                    evaluate(configuration);
                }
            }
        });
    } catch (const Evaluator::OutOfTime&) {
        evaluator_.pool().cancel();
    }
}

}  // namespace perfcal::engine
