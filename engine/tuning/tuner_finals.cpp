#include "engine/tuning/tuner.h"

namespace perfcal::engine {
namespace {

// Finalists that a size sends to its own finals, and to others'.
constexpr size_t own_finalists = 6;
constexpr size_t shared_finalists = 2;

constexpr double cheap_evaluation_s = 0.02;  // costlier sizes get fewer checks of remainders

constexpr int most_finals_rounds = 24;

size_t steps_between(size_t a, size_t b) {
    return std::max(a, b) - std::min(a, b);
}

}  // namespace

/// A failure goes into the history.
void Tuner::check_remainders(const Configuration& configuration, const Sizes& origin) {
    const std::vector<SizeRange>& ranges = record().codelet.sizes;
    const auto& costs_by_size = evaluator_.costs_by_size();
    const auto is_cheap = [&](const auto cost) {
        return cost != costs_by_size.end() &&
               cost->second.evaluation_s + cost->second.reference_s <= cheap_evaluation_s;
    };
    std::vector<Sizes> all = small_remainders(ranges);
    if (!is_cheap(costs_by_size.begin())) all.resize(std::min(all.size(), fewest_remainders));
    all.push_back(awkward_below(ranges, origin));
    if (is_cheap(costs_by_size.find(origin)))
        std::ranges::copy(remainders_below(ranges, origin), std::back_inserter(all));
    const double usual_us = history_.known_at(origin)[configuration].value_or(INFINITY);
    std::set<Sizes> seen{origin};  // where the finals check it
    for (const auto& sizes : all) {
        if (seen.insert(sizes).second && !evaluator_.check(configuration, sizes, usual_us)) return;
    }
}

/// The fastest there that are right at awkward sizes too.
std::vector<Configuration> Tuner::finalists_from(const Sizes& origin, size_t count) {
    for (;;) {
        std::vector<Configuration> fastest = history_.fastest_at(origin, count);
        std::vector<Configuration> unchecked = fastest;
        // These two enter the finals whatever their times.
        for (const auto& each : {default_, record().tuning.at(origin)}) {
            if (history_.failure_of(each, origin) == nullptr) unchecked.push_back(each);
        }
        std::erase_if(unchecked, [&](const auto& each) { return checked_.contains(each); });
        if (unchecked.empty()) return fastest;
        evaluator_.compile(unchecked, origin);
        for (const auto& each : unchecked) {
            if (!checked_.contains(each)) check_remainders(each, origin);
            checked_.insert(each);
        }
    }
}

/// After a failure, this enters those that have moved up.
void Tuner::enter_finalists() {
    for (const auto& sizes : finals_.empty() ? all_sizes() : std::vector<Sizes>{}) {
        tune::Finals& finals = finals_.emplace_back(sizes, incumbent_at(sizes), default_);
        finals.is_pinned = std::ranges::count(pins_, sizes) != 0;
        for (const auto& each : {default_, record().tuning.at(sizes)}) finals.enter(each);
    }
    for (size_t origin = 0; origin < finals_.size(); ++origin) {
        const bool is_searched = std::ranges::count(search_sizes_, finals_[origin].sizes) != 0;
        if (!is_searched && !pins_.empty()) continue;
        const std::vector<Configuration> fastest = finalists_from(
            finals_[origin].sizes,
            is_searched && !evaluator_.is_slow_at(finals_[origin].sizes) ? own_finalists : shared_finalists);
        for (size_t at = 0; at < finals_.size(); ++at) {
            // A range needs its configuration timed at each of its sizes.
            const bool is_near = steps_between(at, origin) <= 2;
            size_t count = is_searched ? shared_finalists : static_cast<size_t>(is_near);
            if (at == origin) count = fastest.size();
            for (size_t i = 0; i < std::min(count, fastest.size()); ++i) finals_[at].enter(fastest[i]);
        }
    }
}

/// A range can end where two configurations cross only if both are timed on either side, and a winner need
/// not be one that its size sent there.
void Tuner::enter_winners_at_neighbours() {
    for (size_t origin = 0; origin < finals_.size(); ++origin) {
        const auto winner = finals_[origin].winner();
        if (!winner) continue;
        for (size_t at = 0; at < finals_.size(); ++at) {
            // Only once, since one that cannot run there is withdrawn.
            if (steps_between(at, origin) == 1 && sent_winners_.emplace(at, *winner).second)
                finals_[at].enter(*winner);
        }
    }
}

/// Returns whether any of them was still running.
bool Tuner::withdraw_failures() {
    bool was_running = false;
    for (auto& finals : finals_) {
        was_running |= finals.withdraw_if(
            [&](const auto& each) { return history_.failure_of(each, finals.sizes) != nullptr; });
    }
    return was_running;
}

void Tuner::run_round(tune::Finals& finals, int round) {
    std::vector<Configuration> order = finals.running();
    std::ranges::shuffle(order, random_);
    evaluator_.compile(order, finals.sizes);
    double to_beat_us = finals.time_us(default_).value_or(INFINITY);
    for (const auto& configuration : order) {
        if (history_.failure_of(configuration, finals.sizes) != nullptr) continue;
        // The two that must be beaten are never cut short.
        const bool is_challenger = configuration != default_ && configuration != finals.incumbent();
        const EvaluationRecord evaluation = evaluator_.time(configuration, finals.sizes, SearchStage::finals,
                                                            is_challenger ? to_beat_us : INFINITY);
        if (evaluation.time_us) {
            finals.record(configuration, round, *evaluation.time_us);
            to_beat_us = std::min(to_beat_us, *evaluation.time_us);
        } else if (!evaluation.failure) {
            finals.withdraw_if([&](const auto& each) { return each == configuration; });
        }
    }
}

/// Returns false if one that was running has failed, so that every size's result is open again.
bool Tuner::run_rounds() {
    // Short of time, it is the sizes that were searched that must have their turn.
    std::vector<tune::Finals*> all;
    for (auto& finals : finals_) all.push_back(&finals);
    std::stable_partition(all.begin(), all.end(), [&](const auto* each) {
        return std::ranges::count(search_sizes_, each->sizes) != 0;
    });
    std::vector<tune::Finals*> open = all;
    for (int round = 0; round < most_finals_rounds && !open.empty(); ++round) {
        const double start_s = run_.elapsed_s();
        evaluator_.new_round();
        ++round_;
        for (auto* finals : open) run_round(*finals, round_);
        evaluator_.pool().stop();
        if (withdraw_failures()) return false;
        const bool is_tight = round + budget_.left_s() / (run_.elapsed_s() - start_s) < (round == 0 ? 2 : 6);
        for (auto* finals : open) finals->thin(is_tight ? 1 : round < 2 ? 4 : round < 4 ? 3 : 2);
        if (pins_.empty()) enter_winners_at_neighbours();
        open = all;
        std::erase_if(open, [](const auto* finals) { return finals->is_settled(); });
    }
    return true;
}

void Tuner::hold_finals() {
    run_.observer.on_stage(series_label(record()) + ", finals");
    do {
        enter_finalists();
        withdraw_failures();
    } while (!run_rounds());
}

}  // namespace perfcal::engine
