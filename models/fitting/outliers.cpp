#include "models/fitting/outliers.h"

#include "core/statistics.h"
#include "models/families/polynomial.h"

namespace perfcal {
namespace {

// Factors by which a point differs from its neighbours. Real cliffs reach ten or so.
constexpr double outlier_factor = 25;
constexpr double isolated_factor = 2;
constexpr double conflict_factor = 10;  // a multiple of 128 may really be this slow, in a cache

constexpr size_t window = 7;  // outvotes three in a row

std::vector<double> residuals_of(const Observations& observations, const Polynomial& trend) {
    std::vector<double> residuals;
    for (const auto& [at, log_time] : observations.all) residuals.push_back(log_time - trend.log_time(at));
    return residuals;
}

/// The median of the window's values, centred on each where the ends allow.
std::vector<double> running_medians(const std::vector<double>& values) {
    const auto width = static_cast<ptrdiff_t>(std::min(window, values.size()));
    std::vector<double> medians;
    for (ptrdiff_t i = 0; i < std::ssize(values); ++i) {
        const auto first =
            values.begin() + std::clamp<ptrdiff_t>(i - width / 2, 0, std::ssize(values) - width);
        medians.push_back(median({first, first + width}));
    }
    return medians;
}

void mark_outliers(const Points& points, const Observations& all, std::vector<PointKind>& kinds) {
    // A polynomial can reach for spikes at the top of the range, so the first looks are without the top.
    for (const size_t left_out : {std::min<size_t>(3, all.size() / 5), size_t{0}}) {
        const Polynomial trend(
            all.where([&](size_t i) { return i + left_out < all.size() && kinds[i] == PointKind::sound; }));
        const std::vector<double> residuals = residuals_of(all, trend);
        const std::vector<double> usual = running_medians(residuals);
        for (size_t i = 0; i < all.size(); ++i) {
            const bool is_far = std::abs(residuals[i] - usual[i]) > std::log(outlier_factor);
            kinds[i] = is_far && points.all[i].visits < 2 ? PointKind::outlier : PointKind::sound;
        }
        // With no majority to agree with, none is an outlier.
        if (2 * std::ranges::count(kinds, PointKind::sound) <= std::ssize(kinds)) {
            std::ranges::fill(kinds, PointKind::sound);
        }
    }
}

/// Time grows with a single size, so one that lies beyond both of its neighbours stands out with no trend at
/// all.
void mark_isolated(const Observations& all, std::vector<PointKind>& kinds) {
    std::vector<size_t> places;
    for (size_t i = 0; i < all.size(); ++i) {
        if (kinds[i] == PointKind::sound) places.push_back(i);
    }
    const Polynomial trend(all.where([&](size_t i) { return kinds[i] == PointKind::sound; }));
    const std::vector<double> residuals = residuals_of(all, trend);
    const std::vector<double> usual = running_medians(residuals);
    for (size_t i = 1; i + 1 < places.size(); ++i) {
        const double here = residuals[places[i]];
        const double beyond = here - median({residuals[places[i - 1]], here, residuals[places[i + 1]]});
        const bool may_conflict = beyond > 0 && std::fmod(all.all[places[i]].at[0], 128) == 0;
        const double limit = std::log(may_conflict ? conflict_factor : isolated_factor);
        if (std::abs(beyond) > limit && std::abs(here - usual[places[i]]) > limit)
            kinds[places[i]] = PointKind::isolated;
    }
}

}  // namespace

Screened screen(const Points& points) {
    const Observations all = points.observations();
    std::vector kinds(all.size(), PointKind::sound);
    if (all.size() >= 5) {
        mark_outliers(points, all, kinds);
        if (all.dimensions == 1) mark_isolated(all, kinds);
    }
    return {kinds, all.where([&](size_t i) { return kinds[i] == PointKind::sound; })};
}

}  // namespace perfcal
