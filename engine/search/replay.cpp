#include "engine/search/replay.h"

#include "core/stopwatch.h"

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
