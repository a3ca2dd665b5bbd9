#pragma once

#include "bench/tune/search.h"
#include "cli/tuning/evaluator.h"

namespace perfcal {

/// A search at one size, whose candidates are compiled a batch at a time and then tried one by one.
class LiveSearch {
public:
    /// Each evaluation is added to `trace`.
    LiveSearch(const tune::Space& space, Sizes sizes, const TuneOptions& options, uint64_t seed,
               Evaluator& evaluator, std::vector<TrialRecord>& trace);

    /// Tells the search what it need not try again.
    void recall(const std::map<Configuration, std::optional<double>>& known);

    /// Tries the seeds first. `end` says when to stop, on the clock of `now_s`, and may change its mind.
    void run(const std::vector<Configuration>& seeds, const std::function<double()>& end);

private:
    std::vector<tune::Candidate> start_batch();
    void evaluate(const tune::Candidate& candidate);

    const tune::Space& space_;
    Sizes sizes_;
    tune::Search search_;
    Evaluator& evaluator_;
    std::vector<TrialRecord>& trace_;
    size_t batch_size_;
    size_t left_;
    double best_us_ = INFINITY;
};

}  // namespace perfcal
