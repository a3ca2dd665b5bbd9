#pragma once

#include <cmath>
#include <deque>
#include <memory>
#include <set>

#include "core/tuning.h"
#include "engine/search/space.h"

namespace perfcal::tune {

enum class Strategy { model, random, exhaustive };
constexpr auto names(Strategy /*tag*/) {
    return std::array{"model", "random", "exhaustive"};
}

struct Evaluation {
    Candidate candidate;
    std::optional<double> time;  ///< positive and finite; nothing if it failed
};

class ModelStrategy;

/// Says what to evaluate next. It gives no candidate twice, and knows only the times that it has been told.
class Search {
public:
    /// The space must outlive it.
    Search(const Space& space, Strategy strategy, uint64_t seed);
    ~Search();

    /// A member to be tried before the search's own choices, and after earlier suggestions.
    void suggest(Candidate candidate) { suggestions_.push_back(std::move(candidate)); }

    /// Nothing once every member has been given. Earlier ones need not have been told of yet.
    std::optional<Candidate> ask();

    /// The candidate need not have been asked for. A time that is not positive and finite is a failure.
    void tell(const Candidate& candidate, std::optional<double> time);

    const std::vector<Evaluation>& evaluations() const { return evaluations_; }

private:
    std::optional<Candidate> choose();
    std::optional<Candidate> any_new();
    std::optional<Candidate> next_in_order();

    const Space& space_;
    Strategy strategy_;
    Random random_;
    std::unique_ptr<ModelStrategy> model_;
    std::deque<Candidate> suggestions_;
    std::vector<Evaluation> evaluations_;
    std::vector<Candidate> pending_;
    std::set<Candidate> given_;
    std::optional<Candidate> last_in_order_;
};

/// Searches a recorded space as a live one is searched: a time is seen only once it has been paid for.
class Replay {
public:
    /// The recording must outlive it.
    explicit Replay(const RecordedSpace& recording);

    /// Fewer than `evaluations` only if the space has no more, or `seconds` have passed.
    std::vector<Evaluation> run(Strategy strategy, uint64_t seed, size_t evaluations,
                                double seconds = INFINITY) const;

    const Space& space() const { return space_; }

private:
    const RecordedSpace& recording_;
    Space space_;
};

}  // namespace perfcal::tune
