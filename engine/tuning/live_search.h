#pragma once

#include "engine/search/search.h"
#include "engine/tuning/evaluator.h"

namespace perfcal::engine {

/// A search at one size, which keeps the compilers busy and tries each candidate once it is ready.
class LiveSearch {
public:
    /// Each evaluation is added to `trace`.
    LiveSearch(const tune::Space& space, Sizes sizes, const TuneRequest& request, uint64_t seed,
               Evaluator& evaluator, std::vector<EvaluationRecord>& trace);

    /// Tells the search what it need not try again.
    void recall(const std::map<Configuration, std::optional<double>>& known);

    /// Tries the seeds first. It asks for its budget before each evaluation, since that may change.
    void run(const std::vector<Configuration>& seeds, const std::function<Budget()>& ask_budget);

    bool has_tried_all() const { return has_tried_all_ && pending_.empty(); }

private:
    void refill(const Budget& budget);
    void evaluate(const Configuration& configuration);

    const tune::Space& space_;
    Sizes sizes_;
    tune::Search search_;
    Evaluator& evaluator_;
    std::vector<EvaluationRecord>& trace_;
    std::vector<Configuration> pending_;
    size_t most_pending_;
    size_t left_;
    bool has_tried_all_ = false;
    double best_us_ = INFINITY;
};

}  // namespace perfcal::engine
