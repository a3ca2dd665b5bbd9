#include "engine/overlap.h"

namespace perfcal::engine {
namespace {

constexpr double between_polls_s = 1e-4;
constexpr int cores_for_a_card = 2;  // one for its worker's clock, and one for its data

/// Jobs that follow each other.
struct Lane {
    std::deque<const ShortJob*> jobs;
    bool is_busy = false;
};

/// Returns whether a cell ended.
bool advance(Run& run, Lane& lane, bool may_wait) {
    const ShortJob& job = *lane.jobs.front();
    if (!lane.is_busy) {
        const auto next = job.next();
        if (!next) {
            lane.jobs.pop_front();
            return true;
        }
        run.observer.on_detail(series_label(job.series->record()));
        job.device->send(*job.series, next->first, next->second, run.result.seed);
    }
    const auto visit = job.device->receive(may_wait);
    lane.is_busy = !visit;
    if (visit) job.keep(*visit);
    return visit.has_value();
}

void run_lanes(Run& run, std::vector<Lane> lanes) {
    for (;; run.tick()) {
        std::erase_if(lanes, [](const Lane& lane) { return lane.jobs.empty(); });
        if (lanes.empty()) return;
        bool has_advanced = false;
        for (Lane& lane : lanes) has_advanced |= advance(run, lane, lanes.size() == 1);
        if (has_advanced || lanes.size() == 1) continue;
        const ActivityTimer timer(Activity::waiting_for_workers);
        run.executor.sleep(between_polls_s);
    }
}

}  // namespace

void run_overlapped(Run& run, const std::vector<ShortJob>& jobs, bool has_every_card) {
    std::vector<Lane> of_cards(
        has_every_card ? jobs.size()
                       : static_cast<size_t>(std::max(run.topology().cores / cores_for_a_card, 1)));
    std::map<std::string, size_t> cards;
    Lane alone;
    for (const ShortJob& job : jobs) {
        const DeviceIdentity& device = job.device->info.identity;
        if (runs_on_host(device) || job.series->codelet == nullptr) {
            alone.jobs.push_back(&job);
        } else {
            const size_t card = cards.try_emplace(device.resource, cards.size()).first->second;
            of_cards[card % of_cards.size()].jobs.push_back(&job);
        }
    }
    // Their worker may need every card to itself, so the others should not have to start again between them.
    std::stable_partition(alone.jobs.begin(), alone.jobs.end(),
                          [](const ShortJob* job) { return !job->series->is_peer_copy(); });
    run_lanes(run, std::move(of_cards));
    run_lanes(run, {alone});
}

}  // namespace perfcal::engine
