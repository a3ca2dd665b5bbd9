#include "bench/tune/replay.h"

namespace perfcal::tune {
namespace {

std::vector<Candidate> members_of(const RecordedSpace& recording) {
    std::vector<Candidate> members;
    for (const auto& [candidate, time] : recording.times_us) members.push_back(candidate);
    return members;
}

}  // namespace

Replay::Replay(const RecordedSpace& recording)
    : recording_(recording), space_(recording.tunables, members_of(recording)) {}

std::vector<Evaluation> Replay::run(Strategy strategy, uint64_t seed, size_t evaluations) const {
    Search search(space_, strategy, seed);
    while (search.evaluations().size() < evaluations) {
        const auto candidate = search.ask();
        if (!candidate) break;
        search.tell(*candidate, recording_.times_us.at(*candidate));
    }
    return search.evaluations();
}

}  // namespace perfcal::tune
