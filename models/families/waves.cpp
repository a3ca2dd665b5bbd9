#include "models/families/gaussian_process.h"

namespace perfcal {
namespace {

constexpr int most_units = 160;  // twice as many are tried too, for two tiles at once on each
constexpr size_t fewest_observations = 50;
constexpr size_t features_per_score = 4;
constexpr size_t most_features = 10;
constexpr double most_deviations = 2;  // of one error, so that a few wild ones find no waves
constexpr double least_score = 32;     // searches of pure noise reach about 25

/// Ways to cut the sizes into tiles; their numbers of units are yet to be set.
std::vector<Feature> tilings(size_t dimensions) {
    constexpr std::array sides{32, 64, 128, 256};
    std::vector<Feature> all;
    for (size_t first = 0; first < dimensions; ++first) {
        all.push_back(Feature::wave(first, first, 1));
        for (const int tile : sides) {
            all.push_back(Feature::wave(first, first, 1, tile));
            // A single size may be the side of a square.
            for (size_t second = dimensions == 1 ? 0 : first + 1; second < dimensions; ++second) {
                for (const int other : {tile / 2, tile, tile * 2}) {
                    if (std::ranges::count(sides, other) == 0 || (first == second && other > tile)) continue;
                    all.push_back(Feature::wave(first, second, 1, tile, other));
                }
            }
        }
    }
    return all;
}

/// Rao's score: about chi-squared with one degree of freedom if the feature means nothing. An idle unit never
/// makes a kernel faster.
double score(const std::vector<double>& tiles, int units,
             const std::vector<GaussianProcess::LeaveOneOut>& leave_one_out) {
    const double per_unit = 1.0 / units;
    double agreement = 0;
    double information = 0;
    for (size_t i = 0; i < tiles.size(); ++i) {
        const double value = Feature::idleness(tiles[i] * per_unit * (1 - 1e-12));
        if (value == 0) continue;
        const double weighted = value / leave_one_out[i].variance;
        agreement += weighted * leave_one_out[i].error;
        information += weighted * value;
    }
    return agreement > 0 ? agreement * agreement / information : 0;
}

using Scored = std::pair<double, Feature>;

double total_of(const std::vector<Scored>& best_first) {
    double total = 0;
    for (size_t i = 0; i < std::min(features_per_score, best_first.size()); ++i) total += best_first[i].first;
    return total;
}

}  // namespace

std::vector<Feature> find_waves(const Observations& observations,
                                std::vector<GaussianProcess::LeaveOneOut> leave_one_out) {
    if (observations.size() < fewest_observations) return {};
    for (GaussianProcess::LeaveOneOut& each : leave_one_out) {
        const double limit = most_deviations * std::sqrt(each.variance);
        each.error = std::clamp(each.error, -limit, limit);
    }
    std::vector<std::vector<Scored>> by_units(most_units + 1);
    for (Feature feature : tilings(observations.dimensions)) {
        std::vector<double> tiles;
        for (const auto& each : observations.all) tiles.push_back(feature.tiles_at(each.at));
        for (int units = 3; units <= 2 * most_units; units += units < most_units ? 1 : 2) {
            feature.units = static_cast<float>(units);
            const Scored scored{score(tiles, units, leave_one_out), feature};
            if (scored.first < 2) continue;
            if (units <= most_units) by_units[static_cast<size_t>(units)].push_back(scored);
            if (units % 2 == 0) by_units[static_cast<size_t>(units / 2)].push_back(scored);
        }
    }
    for (auto& each : by_units) std::ranges::stable_sort(each, std::greater{}, &Scored::first);
    const auto& best = *std::ranges::max_element(by_units, {}, total_of);
    std::vector<Feature> found;
    for (const auto& [each_score, feature] : best) {
        if (total_of(best) >= least_score && found.size() < most_features) found.push_back(feature);
    }
    return found;
}

}  // namespace perfcal
