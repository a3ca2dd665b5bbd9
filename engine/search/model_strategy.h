#pragma once

#include "engine/search/encoding.h"
#include "engine/search/search.h"
#include "engine/search/surrogate.h"

namespace perfcal::tune {

/// The model-based strategy. It proposes the configuration that is expected to improve most on the best,
/// discounted by its chance of failing. What a step costs does not depend on the size of the space.
class ModelStrategy {
public:
    /// It proposes none of `given`.
    ModelStrategy(const Space& space, const std::set<Candidate>& given, Random& random);

    /// Nothing while too little is known, or if it finds no new candidate.
    std::optional<Candidate> most_promising(const std::vector<Evaluation>& evaluations,
                                            const std::vector<Candidate>& pending);

private:
    void learn(std::vector<Evaluation> evaluations);
    std::vector<Candidate> first_pool();
    void add_neighbours(const Candidate& centre, std::vector<Candidate>& pool);
    Eigen::ArrayXf promise_of(const std::vector<Candidate>& pool) const;

    const Space& space_;
    const std::set<Candidate>& given_;
    Random& random_;
    Encoding encoding_;
    Surrogate speed_;
    Surrogate success_;
    size_t learnt_from_ = 0;  ///< how many evaluations
    bool has_failures_ = false;
    bool is_wary_ = false;
    float to_beat_ = 0;
    std::vector<Candidate> leaders_;     ///< the fastest so far
    std::vector<Candidate> runners_up_;  ///< of the last choice
};

}  // namespace perfcal::tune
