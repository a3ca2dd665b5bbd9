#include "engine/search/search.h"

#include <cmath>

#include "engine/search/model_strategy.h"

namespace perfcal::tune {

Search::Search(const Space& space, Strategy strategy, uint64_t seed)
    : space_(space),
      strategy_(strategy),
      random_(seed),
      model_(std::make_unique<ModelStrategy>(space, given_, random_)) {}

Search::~Search() = default;

std::optional<Candidate> Search::ask() {
    auto candidate = choose();
    if (candidate) {
        given_.insert(*candidate);
        pending_.push_back(*candidate);
    }
    return candidate;
}

void Search::tell(const Candidate& candidate, std::optional<double> time) {
    given_.insert(candidate);
    std::erase(pending_, candidate);
    evaluations_.push_back({candidate, time && std::isfinite(*time) && *time > 0 ? time : std::nullopt});
}

std::optional<Candidate> Search::choose() {
    for (; !suggestions_.empty(); suggestions_.pop_front()) {
        if (!given_.contains(suggestions_.front())) return suggestions_.front();
    }
    if (strategy_ == Strategy::exhaustive) return next_in_order();
    if (strategy_ == Strategy::model) {
        if (auto candidate = model_->most_promising(evaluations_, pending_)) return candidate;
    }
    return any_new();
}

std::optional<Candidate> Search::any_new() {
    for (int attempt = 0; attempt < 1000; ++attempt) {
        if (Candidate candidate = space_.draw(random_); !given_.contains(candidate)) return candidate;
    }
    return next_in_order();
}

std::optional<Candidate> Search::next_in_order() {
    while (auto next = space_.after(last_in_order_)) {
        last_in_order_ = next;
        if (!given_.contains(*next)) return next;
    }
    return std::nullopt;
}

}  // namespace perfcal::tune
