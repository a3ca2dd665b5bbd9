#include "models/families/learned.h"

#include <fmt/core.h>

#include <numeric>

#include "models/table/grid.h"

namespace perfcal {
namespace {

constexpr int steps_before_waves = 3;
constexpr int steps_before_pruning = 2;
constexpr int steps_after_pruning = 3;
constexpr int all_steps = steps_before_waves + steps_before_pruning + steps_after_pruning;
constexpr Box everywhere{{0, 0, 0, 0}, {INFINITY, INFINITY, INFINITY, INFINITY}};

/// The most observations for one process. Along one size, far ones tell it little.
size_t capacity_of(const Observations& observations) {
    return observations.dimensions == 1 ? 260 : 700;
}

bool holds(const Box& region, const Location& at) {
    for (size_t axis = 0; axis < most_sizes; ++axis) {
        if (at[axis] <= region.low[axis] || at[axis] > region.high[axis]) return false;
    }
    return true;
}

}  // namespace

Learned::Learned(const Observations& observations)
    : trend_(observations), held_out_errors_(observations.size()) {
    const Observations residuals = trend_.residuals(observations);
    const Observations some = residuals.thinned(capacity_of(observations));
    GaussianProcess overall(covariance_over(some), some);
    overall.learn(steps_before_waves);
    std::vector<Feature> waves = find_waves(some, overall.leave_one_out());
    std::erase_if(waves, [&](const Feature& each) {
        return std::ranges::count(overall.covariance().features, each) > 0;
    });
    overall.add_features(waves);
    overall.learn(steps_before_pruning);
    overall.keep_features(Grid::most_features);
    features_ = overall.covariance().features;

    std::vector<size_t> everyone(observations.size());
    std::iota(everyone.begin(), everyone.end(), 0);
    if (some.size() == observations.size()) {
        overall.learn(steps_after_pruning);
        adopt(std::move(overall), everyone, everyone.size(), everywhere);
    } else {
        divide(residuals, everyone, everywhere);
    }

    // The trend has seen every observation, and so has taken a little from each error.
    const auto count = static_cast<double>(observations.size());
    const auto terms = static_cast<double>(trend_.polynomial.terms().size());
    for (double& error : held_out_errors_) error *= std::sqrt(count / std::max(count - terms, 1.0));

    if (observations.dimensions > 1) return;
    for (const auto& feature : features_) {
        std::ranges::copy(steps_of(feature, observations.box().high[0]), std::back_inserter(corners_));
    }
    for (const double step : std::vector(corners_)) corners_.push_back(step + 1);
    for (const auto& each : observations.all) corners_.push_back(each.at[0]);
}

Covariance Learned::covariance_over(const Observations& observations) const {
    return covariance_for(observations.dimensions, observations.box(),
                          [trend = trend_](const Location& at) { return trend.log_time(at); });
}

void Learned::divide(const Observations& residuals, const std::vector<size_t>& members, const Box& region) {
    // The rest of a process's room is for the neighbours, so that it knows what lies beyond its borders.
    if (5 * members.size() <= 4 * capacity_of(residuals))
        return add_local_process(residuals, members, region);
    Box box;
    for (const size_t member : members) box.include(residuals.all[member].at);
    const auto axis = std::ranges::max(std::array<size_t, most_sizes>{0, 1, 2, 3}, {},
                                       [&](size_t each) { return box.high[each] / box.low[each]; });
    std::vector<double> values;
    for (const size_t member : members) values.push_back(residuals.all[member].at[axis]);
    std::ranges::sort(values);
    const double border =
        std::min(values[values.size() / 2], *std::prev(std::ranges::lower_bound(values, values.back())));

    for (const bool is_upper : {false, true}) {
        Box half = region;
        (is_upper ? half.low : half.high)[axis] = border;
        std::vector<size_t> inside = members;
        std::erase_if(inside, [&](size_t member) { return !holds(half, residuals.all[member].at); });
        divide(residuals, inside, half);
    }
}

void Learned::add_local_process(const Observations& residuals, const std::vector<size_t>& members,
                                const Box& region) {
    std::vector<std::pair<double, size_t>> others;
    for (size_t i = 0; i < residuals.size(); ++i) {
        const Location& at = residuals.all[i].at;
        if (!holds(region, at)) others.emplace_back(octaves_between(at, region.nearest_to(at)), i);
    }
    std::ranges::sort(others);
    others.resize(std::min(others.size(), capacity_of(residuals) / 5));
    std::vector<size_t> seen = members;
    for (const auto& [distance, place] : others) seen.push_back(place);

    Observations local{residuals.dimensions};
    for (const size_t place : seen) local.all.push_back(residuals.all[place]);
    Covariance covariance = covariance_over(local);
    covariance.features = features_;
    GaussianProcess process(std::move(covariance), local);
    process.learn(all_steps);
    adopt(std::move(process), seen, members.size(), region);
}

/// The process has seen the observations at `seen`, of which the first `own` are in its region.
void Learned::adopt(GaussianProcess process, const std::vector<size_t>& seen, size_t own, const Box& region) {
    const std::vector<double> errors = process.held_out_errors(all_steps);
    for (size_t i = 0; i < own; ++i) held_out_errors_[seen[i]] = errors[i];
    std::ranges::copy(process.covariance().steps, std::back_inserter(corners_));
    process.finish();
    local_processes_.push_back({region, std::move(process)});
}

std::vector<double> Learned::ask_local_processes(
    const std::vector<Location>& locations, size_t width,
    std::vector<double> (GaussianProcess::*ask)(const std::vector<Location>&) const) const {
    std::vector<double> result(locations.size() * width);
    for (const auto& [region, process] : local_processes_) {
        std::vector<size_t> places;
        std::vector<Location> own;
        for (size_t i = 0; i < locations.size(); ++i) {
            if (!holds(region, locations[i])) continue;
            places.push_back(i);
            own.push_back(locations[i]);
        }
        const std::vector<double> answers = (process.*ask)(own);
        for (size_t i = 0; i < answers.size(); ++i)
            result[places[i / width] * width + i % width] = answers[i];
    }
    return result;
}

std::vector<double> Learned::smooth_at(const std::vector<Location>& locations) const {
    std::vector<double> result = ask_local_processes(locations, 1, &GaussianProcess::smooth_at);
    for (size_t i = 0; i < locations.size(); ++i) result[i] += trend_.log_time(locations[i]);
    return result;
}

std::vector<double> Learned::coefficients_at(const std::vector<Location>& locations) const {
    return ask_local_processes(locations, features_.size(), &GaussianProcess::coefficients_at);
}

std::vector<double> Learned::log_times(const std::vector<Location>& locations) const {
    std::vector<double> result = smooth_at(locations);
    const std::vector<double> coefficients = coefficients_at(locations);
    for (size_t i = 0; i < coefficients.size(); ++i) {
        const size_t place = i / features_.size();
        result[place] += coefficients[i] * features_[i % features_.size()].value_at(locations[place]);
    }
    return result;
}

std::string Learned::formula(const SizeNames& names) const {
    std::string text = fmt::format("({})", trend_.polynomial.formula(names));
    std::vector<Cliff> cliffs = trend_.cliffs;
    std::ranges::sort(cliffs, {}, &Cliff::below);
    for (const auto& cliff : cliffs) {
        text += fmt::format(" * ({:.3g} if {} > {:.0f})", std::exp(cliff.jump), names[0], cliff.below);
    }
    return text + " * a learnt correction";
}

}  // namespace perfcal
