#include <algorithm>
#include <cmath>
#include <set>

#include "engine/search/finals.h"

namespace perfcal::tune {
namespace {

constexpr double price_of_a_range = 0.03;  // a change must save this much, summed over the sizes
constexpr double reach = 2;                // how far, in volume, a size speaks for its neighbours

/// The configurations that may serve around one size, each with its regret.
struct Step {
    double volume = 0;
    std::map<Configuration, double> regrets;
    const Finals* finals = nullptr;
};

double middle(const Step& low, const Step& high) {
    return std::ceil(std::sqrt(low.volume * high.volume));
}

std::vector<Step> steps_of(const std::vector<Finals>& finals, const Covers& covers,
                           const Configuration& default_configuration) {
    std::set<Configuration> worthy{default_configuration};
    std::vector<Step> steps;
    for (const auto& each : finals) {
        if (const auto winner = each.winner()) {
            worthy.insert(*winner);
            std::ranges::copy_if(each.running(), std::inserter(worthy, worthy.end()),
                                 [&](const auto& other) { return each.is_proven(other); });
            steps.push_back({volume(each.sizes), {}, &each});
        }
    }
    for (size_t i = 0; i < steps.size(); ++i) {
        const double above = i > 0 ? middle(steps[i - 1], steps[i]) - 1 : 0;
        const double below = i + 1 < steps.size() ? middle(steps[i], steps[i + 1]) : INFINITY;
        for (const auto& configuration : worthy) {
            const double regret = steps[i].finals->regret(configuration);
            if (std::isfinite(regret) && covers(configuration, above, below))
                steps[i].regrets[configuration] = regret;
        }
    }
    std::erase_if(steps, [](const Step& step) { return step.regrets.empty(); });
    return steps;
}

/// A configuration for each step, with the least sum of regrets and prices.
std::vector<Configuration> cheapest_path(const std::vector<Step>& steps) {
    struct Path {
        double cost = 0;
        std::vector<Configuration> taken;
    };
    std::vector<Path> paths(1);
    for (const auto& step : steps) {
        std::vector<Path> longer;
        for (const auto& entry : step.regrets) {
            const auto cost_after = [&](const Path& path) {
                return path.cost + entry.second +
                       (path.taken.empty() || path.taken.back() == entry.first ? 0 : price_of_a_range);
            };
            const Path& before = *std::ranges::min_element(paths, {}, cost_after);
            longer.emplace_back(Path{cost_after(before), before.taken}).taken.push_back(entry.first);
        }
        paths = std::move(longer);
    }
    return std::ranges::min(paths, {}, &Path::cost).taken;
}

/// Where the two configurations' times are expected to cross.
double boundary(const Step& low, const Configuration& small, const Step& high, const Configuration& large,
                const Covers& covers) {
    if (!covers(small, low.volume, high.volume) || !covers(large, low.volume, high.volume))
        return middle(low, high);
    // One that is not known to run on both sides is kept to its own.
    if (!high.regrets.contains(small) && low.regrets.contains(large)) return low.volume + 1;
    if (!low.regrets.contains(large) && high.regrets.contains(small)) return high.volume;
    double share = 0.5;
    if (low.regrets.contains(large)) {
        const double before = std::max(1e-3, low.regrets.at(large) - low.regrets.at(small));
        const double after = std::max(1e-3, high.regrets.at(small) - high.regrets.at(large));
        share = std::clamp(before / (before + after), 0.1, 0.9);
    }
    return std::ceil(low.volume * std::pow(high.volume / low.volume, share));
}

void append(std::vector<Tuning::Range>& ranges, double from, const Configuration& configuration) {
    while (!ranges.empty() && ranges.back().from >= from) ranges.pop_back();
    if (ranges.empty() || ranges.back().configuration != configuration)
        ranges.push_back({from, configuration});
}

}  // namespace

Tuning choose_ranges(const std::vector<Finals>& finals, const Covers& covers,
                     const Configuration& default_configuration, const std::optional<Tuning>& earlier) {
    const std::vector<Step> steps = steps_of(finals, covers, default_configuration);
    const std::vector<Configuration> path = cheapest_path(steps);
    Tuning tuning = earlier.value_or(Tuning::everywhere(default_configuration));
    for (size_t i = 0; i < steps.size(); ++i) {
        const double first = earlier ? std::ceil(steps[0].volume / reach) : 1;
        append(tuning.ranges, i == 0 ? first : boundary(steps[i - 1], path[i - 1], steps[i], path[i], covers),
               path[i]);
    }
    if (earlier && !steps.empty()) {
        for (const auto& [from, configuration] : earlier->ranges) {
            append(tuning.ranges, std::max(from, reach * steps.back().volume), configuration);
        }
    }
    for (const auto& each : finals) {
        const auto winner = each.winner();
        if (!each.is_pinned || !winner) continue;
        std::erase_if(tuning.exceptions,
                      [&](const auto& exception) { return exception.sizes == each.sizes; });
        if (tuning.at(each.sizes) != *winner) tuning.exceptions.push_back({each.sizes, *winner});
    }
    return tuning;
}

}  // namespace perfcal::tune
