#include "engine/sizes/error_estimate.h"

#include <bit>
#include <map>
#include <numeric>

#include "core/statistics.h"
#include "models/families/polynomial.h"

namespace perfcal::engine {
namespace {

constexpr double unknown_error = 0.05;  // for each dimension
constexpr double largest_error = 0.5;   // that one size may count for
constexpr double borrowed_sizes = 3;    // a stratum's error leans on the series' as on so many of its own
constexpr double growth_with_spacing = 0.6;  // errors grow as this power of the distance between sizes
constexpr double most_sparseness = 8;
constexpr size_t most_tested = 48;   // in a stratum, with several sizes
constexpr double narrow_gap = 1.03;  // a cliff that is known this well needs no more sizes
constexpr double least_suspect = 0.1;
constexpr double suspect_factor = 4;  // times the stratum's error
constexpr int most_disturbed_visits = 3;

/// Of each observation, when it is predicted from the others. NaN where it was not.
using Residuals = std::vector<double>;

double mean_magnitude(const Residuals& residuals) {
    std::vector<double> known;
    for (const double each : residuals) {
        if (!std::isnan(each)) known.push_back(std::min(std::abs(each), largest_error));
    }
    return known.empty() ? INFINITY : mean(known);
}

/// Sizes are aligned alike if this is the same: up to `unit`, a power of two, they have the same factors of
/// two.
int alignment_of(double size, uint64_t unit) {
    return std::countr_zero(static_cast<uint64_t>(size) | unit);
}

/// From the line between the two neighbours that are aligned alike, on log scales.
Residuals off_lines(const std::vector<Observation>& all, uint64_t unit) {
    std::map<int, std::vector<size_t>> alike;
    for (size_t i = 0; i < all.size(); ++i) alike[alignment_of(all[i].at[0], unit)].push_back(i);
    Residuals residuals(all.size(), NAN);
    for (const auto& [alignment, places] : alike) {
        for (size_t i = 1; i + 1 < places.size(); ++i) {
            const auto &below = all[places[i - 1]], &own = all[places[i]], &above = all[places[i + 1]];
            const double share = std::log(own.at[0] / below.at[0]) / std::log(above.at[0] / below.at[0]);
            residuals[places[i]] = own.log_time - std::lerp(below.log_time, above.log_time, share);
        }
    }
    return residuals;
}

Residuals residuals_of_one_size(const std::vector<Observation>& all) {
    Residuals best = off_lines(all, 1);
    for (const uint64_t unit : {4, 16, 64}) {
        if (all.size() < fewest_sizes(1) + unit) break;
        Residuals aligned = off_lines(all, unit);
        if (mean_magnitude(aligned) < mean_magnitude(best)) best = std::move(aligned);
    }
    return best;
}

/// From a polynomial, corrected by the nearest few others.
Residuals residuals_of_several(const Observations& observations, const Strata& strata) {
    constexpr size_t neighbours = 4;
    constexpr size_t most_fitted = 120;
    const Polynomial trend(observations.thinned(most_fitted));
    std::vector<Observation> all = observations.all;
    std::array<std::vector<size_t>, Strata::count> places;
    for (size_t i = 0; i < all.size(); ++i) {
        places.at(strata.of(volume_at(all[i].at))).push_back(i);
        all[i].log_time -= trend.log_time(all[i].at);
        for (double& size : all[i].at) size = std::log(size);
    }
    Residuals residuals(all.size(), NAN);
    std::vector<std::pair<double, double>> others(all.size());  // the squared distance, and the time
    for (const auto& own : places) {
        for (size_t at = 0; at < own.size() && all.size() > 2 * neighbours;
             at += own.size() / most_tested + 1) {
            const Observation& tested = all[own[at]];
            std::ranges::transform(all, others.begin(), [&](const Observation& other) {
                return std::pair(
                    std::inner_product(other.at.begin(), other.at.end(), tested.at.begin(), 0.0, std::plus{},
                                       [](double a, double b) { return (a - b) * (a - b); }),
                    other.log_time);
            });
            std::partial_sort(others.begin(), others.begin() + neighbours + 1, others.end());
            residuals[own[at]] = tested.log_time;
            for (size_t i = 1; i <= neighbours; ++i) residuals[own[at]] -= others[i].second / neighbours;
        }
    }
    return residuals;
}

/// Sizes are often visited again because they were disturbed, so the largest differences count for less.
double noise_of(const std::vector<StoredTime>& times) {
    std::map<Sizes, double> first_us;
    std::vector<double> differences;
    for (const auto& time : times) {
        const auto [first, is_new] = first_us.try_emplace(time.sizes, time.summary.median_us);
        if (!is_new) differences.push_back(std::abs(std::log(time.summary.median_us / first->second)));
    }
    if (differences.size() < 3) return 0;
    const double largest = 4 * median(differences);
    for (double& each : differences) each = std::min(each, largest);
    return mean(differences);
}

}  // namespace

ErrorEstimate::ErrorEstimate(const std::vector<StoredTime>& times, const Strata& strata)
    : dimensions(times.front().sizes.size()), noise(noise_of(times)) {
    const Points points = pool_visits(times);
    const Observations observations = points.observations();
    sizes = points.all.size();
    const Residuals residuals = dimensions == 1 ? residuals_of_one_size(observations.all)
                                                : residuals_of_several(observations, strata);
    const double overall = std::isfinite(mean_magnitude(residuals))
                               ? mean_magnitude(residuals)
                               : unknown_error * static_cast<double>(dimensions);

    std::array<std::vector<double>, Strata::count> magnitudes;
    for (size_t i = 0; i < sizes; ++i) {
        const size_t stratum = strata.of(volume(points.all[i].sizes));
        ++of_strata.at(stratum).sizes;
        if (!std::isnan(residuals[i]))
            magnitudes.at(stratum).push_back(std::min(std::abs(residuals[i]), largest_error));
    }
    // Most errors come from where sizes are dense, and say too little of where they are not.
    double usual_density = 0;
    for (size_t i = 0; i < Strata::count; ++i)
        usual_density += std::pow(of_strata.at(i).sizes, 2) /
                         std::max(strata.share(i, INFINITY), 0.5 / Strata::count) /
                         static_cast<double>(sizes);
    double reached = 1e-9;
    for (size_t i = 0; i < Strata::count; ++i) {
        const auto& own = magnitudes.at(i);
        const double density =
            (static_cast<double>(of_strata.at(i).sizes) + 0.5) / std::max(strata.share(i, INFINITY), 1e-3);
        const double borrowed =
            overall * std::clamp(std::pow(usual_density / density,
                                          growth_with_spacing / static_cast<double>(dimensions)),
                                 1.0, most_sparseness);
        of_strata.at(i).error = std::accumulate(own.begin(), own.end(), borrowed_sizes * borrowed) /
                                (static_cast<double>(own.size()) + borrowed_sizes);
        const double share = strata.share(i, volume(points.all.back().sizes));
        error += share * of_strata.at(i).error;
        reached += share;
    }
    error /= reached;

    open_cliffs = find_cliffs(observations);
    std::erase_if(open_cliffs, [](const Cliff& cliff) { return cliff.above <= narrow_gap * cliff.below; });
    for (size_t i = 0; i < sizes; ++i) {
        const Point& point = points.all[i];
        // A disturbance only adds time. One beside a cliff would send the search for it to the wrong half.
        const bool is_slow =
            residuals[i] > std::max(least_suspect,
                                    suspect_factor * of_strata.at(strata.of(volume(point.sizes))).error) ||
            std::ranges::any_of(open_cliffs, [&](const Cliff& cliff) {
                return volume(point.sizes) == (cliff.jump > 0 ? cliff.above : cliff.below);
            });
        if ((is_slow && point.visits == 1) || (point.doubts != 0 && point.visits < most_disturbed_visits))
            suspects.push_back(point.sizes);
    }
}

bool ErrorEstimate::is_enough(double target_error) const {
    // With so many sizes, a fit averages the noise away.
    const bool is_all_noise = sizes >= 5 * fewest_sizes(dimensions) && error <= 1.25 * noise;
    return sizes >= most_measured_sizes(dimensions) || is_all_noise ||
           (sizes >= fewest_sizes(dimensions) && error <= target_error);
}

double ErrorEstimate::reducible(size_t stratum) const {
    const double own = of_strata.at(stratum).error;
    // A fit to few sizes follows the noise too.
    const double followed =
        std::min(1.0, static_cast<double>(fewest_sizes(dimensions)) / 2 / static_cast<double>(sizes));
    const double remaining = std::sqrt(std::max(own * own - noise * noise, followed * own * own));
    return sizes < fewest_sizes(dimensions)
               ? std::max(remaining, unknown_error * static_cast<double>(dimensions))
               : remaining;
}

}  // namespace perfcal::engine
