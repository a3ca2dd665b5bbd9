#include "engine/search/finals.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"
#include "models/comparison/shift.h"

namespace perfcal::tune {
namespace {

constexpr double risk = 0.025;       // of each end of an interval
constexpr double least_gain = 0.01;  // below this, a change of configuration is not worth making
constexpr size_t fewest_rounds = 8;

}  // namespace

bool Finals::withdraw_if(const std::function<bool(const Configuration&)>& has_failed) {
    const bool was_running = std::ranges::any_of(running(), has_failed);
    std::erase_if(entries_, [&](const auto& entry) { return has_failed(entry.first); });
    for (auto& [configuration, entry] : entries_) entry.is_running |= was_running;
    return was_running;
}

void Finals::record(const Configuration& configuration, int round, double time_us) {
    entries_.at(configuration).log_times[round] = std::log(time_us);
}

size_t Finals::rounds(const Configuration& configuration) const {
    return entries_.contains(configuration) ? entries_.at(configuration).log_times.size() : 0;
}

Finals::Lag Finals::lag(const Configuration& configuration, const Configuration& behind) const {
    if (rounds(configuration) == 0 || rounds(behind) == 0) return {INFINITY, INFINITY};
    if (configuration == behind) return {};
    std::vector<double> differences;
    const auto& others = entries_.at(behind).log_times;
    for (const auto& [round, log_time] : entries_.at(configuration).log_times) {
        if (others.contains(round)) differences.push_back(log_time - others.at(round));
    }
    if (differences.size() < 2) return {differences.empty() ? INFINITY : differences[0], INFINITY};
    // The first round chose among many, and so flatters those that it left. Those share the risk.
    if (differences.size() > 4) differences.erase(differences.begin());
    const auto survivors =
        std::ranges::count_if(entries_, [](const auto& each) { return each.second.log_times.size() > 1; });
    const Shift shift = paired_shift(differences, risk / static_cast<double>(survivors - 1));
    return {shift.estimate, shift.margin};
}

std::vector<Configuration> Finals::running() const {
    std::vector<Configuration> all;
    for (const auto& [configuration, entry] : entries_) {
        if (entry.is_running) all.push_back(configuration);
    }
    return all;
}

std::vector<Configuration> Finals::ranking() const {
    std::vector<Configuration> all = running();
    std::erase_if(all, [&](const Configuration& each) { return rounds(each) == 0; });
    if (all.empty()) return all;
    const Configuration control = rounds(incumbent_) > 0 ? incumbent_ : all.front();
    std::ranges::stable_sort(all, {}, [&](const Configuration& each) { return lag(each, control).estimate; });
    return all;
}

void Finals::thin(size_t most) {
    const std::vector<Configuration> ranked = ranking();
    size_t challengers = 0;
    for (const auto& each : ranked) {
        if (each == incumbent_ || each == default_) continue;
        const auto [estimate, margin] = lag(each, ranked.front());
        // One round on a busy machine can be off by half.
        const bool is_behind = estimate - std::min(margin, std::log(2.0)) > 2 * least_gain;
        entries_.at(each).is_running = !is_behind && ++challengers <= most;
    }
}

bool Finals::is_settled() const {
    const std::vector<Configuration> ranked = ranking();
    if (ranked.size() < running().size()) return false;
    if (ranked.size() == 1) return rounds(ranked.front()) >= 3;
    return std::ranges::all_of(ranked, [&](const Configuration& each) {
        const auto [estimate, margin] = lag(each, ranked.front());
        return rounds(each) >= fewest_rounds && margin <= std::max(least_gain, estimate / 3);
    });
}

bool Finals::is_proven(const Configuration& configuration) const {
    if (rounds(incumbent_) == 0) return rounds(configuration) > 0;
    const auto [estimate, margin] = lag(configuration, incumbent_);
    return estimate + margin < -least_gain;
}

std::optional<Configuration> Finals::winner() const {
    for (const auto& each : ranking()) {
        if (is_proven(each)) return each;
    }
    if (rounds(incumbent_) > 0) return incumbent_;
    // Every one that was still running has failed since.
    std::optional<Configuration> best;
    for (const auto& [each, entry] : entries_) {
        if (rounds(each) > 0 && (!best || time_us(each) < time_us(*best))) best = each;
    }
    return best;
}

double Finals::regret(const Configuration& configuration) const {
    const auto best = winner();
    if (!best) return INFINITY;
    const double estimate = lag(configuration, *best).estimate;
    if (configuration == *best) return 0;
    return std::max(estimate, is_proven(configuration) ? 0 : least_gain / 2);
}

std::optional<Speedup> Finals::speedup(const Configuration& configuration) const {
    const auto [estimate, margin] = lag(default_, configuration);
    if (!std::isfinite(margin)) return std::nullopt;
    return Speedup{std::exp(estimate), std::exp(estimate - margin),
                   std::exp(std::min(estimate + margin, 700.0))};
}

std::optional<double> Finals::time_us(const Configuration& configuration) const {
    if (rounds(configuration) == 0) return std::nullopt;
    std::vector<double> times;
    for (const auto& [round, log_time] : entries_.at(configuration).log_times)
        times.push_back(std::exp(log_time));
    return typical_time(times);
}

std::optional<double> Finals::time_us_beside(const Configuration& configuration,
                                             const Configuration& other) const {
    const auto [estimate, margin] = lag(configuration, other);
    if (!std::isfinite(margin)) return time_us(configuration);
    return time_us(other).value() * std::exp(estimate);
}

}  // namespace perfcal::tune
