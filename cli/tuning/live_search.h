#pragma once

#include "cli/tuning/evaluator.h"
#include "engine/search/search.h"

namespace perfcal {

/// A search at one size, which keeps the compilers busy and tries each candidate once it is ready.
class LiveSearch {
public:
    /// Each evaluation is added to `trace`.
    LiveSearch(const tune::Space& space, Sizes sizes, const TuneOptions& options, uint64_t seed,
               Evaluator& evaluator, std::vector<EvaluationRecord>& trace);

    /// Tells the search what it need not try again.
    void recall(const std::map<Configuration, std::optional<double>>& known);

    /// Tries the seeds first. `end` says when to stop, on the clock of `now_s`, and may change its mind.
    void run(const std::vector<Configuration>& seeds, const std::function<double()>& end);

    bool has_tried_all() const { return has_tried_all_ && pending_.empty(); }

private:
    void refill();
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

}  // namespace perfcal
