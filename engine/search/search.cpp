#include "engine/search/search.h"

#include <cmath>

#include "core/stopwatch.h"
#include "engine/search/model_strategy.h"

namespace perfcal::tune {
namespace {

std::vector<Candidate> members_of(const RecordedSpace& recording) {
    std::vector<Candidate> members;
    for (const auto& [candidate, time] : recording.times_us) members.push_back(candidate);
    return members;
}

}  // namespace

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

Replay::Replay(const RecordedSpace& recording)
    : recording_(recording), space_(recording.tunables, members_of(recording)) {}

std::vector<Evaluation> Replay::run(Strategy strategy, uint64_t seed, size_t evaluations,
                                    double seconds) const {
    const Stopwatch watch;
    Search search(space_, strategy, seed);
    while (search.evaluations().size() < evaluations &&
           (search.evaluations().empty() || watch.seconds() < seconds)) {
        const auto candidate = search.ask();
        if (!candidate) break;
        search.tell(*candidate, recording_.times_us.at(*candidate));
    }
    return search.evaluations();
}

}  // namespace perfcal::tune
