#include "models/families/learned.h"

#include <fmt/format.h>

#include "models/families/regions.h"
#include "models/table/grid.h"

namespace perfcal {
namespace {

constexpr int steps_before_waves = 3;
constexpr int steps_before_pruning = 2;
constexpr int steps_after_pruning = 3;
constexpr int all_steps = steps_before_waves + steps_before_pruning + steps_after_pruning;
constexpr int local_steps = 6;

// The most observations for the process that chooses the features, and for a local one. The cost of each
// grows with the square of these, and along one size far ones tell little.

size_t overall_capacity(const Observations& observations) {
    return observations.dimensions == 1 ? 260 : 600;
}

size_t local_capacity(const Observations& observations) {
    return observations.dimensions == 1 ? 120 : 500;
}

/// How each observation compares with what the others in its region predict, by the teacher's amplitudes.
std::vector<GaussianProcess::LeaveOneOut> leave_one_out(const GaussianProcess& teacher,
                                                        const std::vector<LocalRegion>& regions,
                                                        size_t count) {
    std::vector<GaussianProcess::LeaveOneOut> all(count);
    for (const auto& region : regions) {
        GaussianProcess process(teacher, region.seen);
        process.learn(0);
        const auto local = process.leave_one_out();
        for (size_t i = 0; i < region.members.size(); ++i) all[region.members[i]] = local[i];
    }
    return all;
}

/// Whether it tells nothing that a smooth part could not: every size is a multiple of its units, or none is
/// aligned.
bool is_idle(const Feature& feature, const Observations& observations) {
    const auto multiples = std::ranges::count_if(observations.all, [&](const Observation& each) {
        return std::fmod(each.at[feature.first], feature.units) == 0 &&
               std::fmod(each.at[feature.second], feature.units) == 0;
    });
    return multiples == std::ssize(observations.all) ||
           (multiples == 0 && feature.kind == Feature::Kind::alignment);
}

}  // namespace

Learned::Learned(const Observations& observations)
    : trend_(observations), held_out_errors_(observations.size()) {
    const Observations residuals = trend_.residuals(observations);
    const Observations some = residuals.thinned(overall_capacity(observations));
    std::vector<LocalRegion> regions;
    if (some.size() < residuals.size())
        regions = divide_into_regions(residuals, local_capacity(observations));

    Covariance covariance =
        covariance_for(observations.dimensions, observations.box(),
                       [trend = trend_](const Location& at) { return trend.log_time(at); });
    std::erase_if(covariance.features, [&](const Feature& each) { return is_idle(each, observations); });
    GaussianProcess overall(std::move(covariance), some);
    overall.learn(steps_before_waves);
    std::vector<Feature> waves =
        find_waves(residuals, regions.empty() ? overall.leave_one_out()
                                              : leave_one_out(overall, regions, residuals.size()));
    std::erase_if(waves, [&](const Feature& each) {
        return std::ranges::count(overall.covariance().features, each) > 0;
    });
    overall.add_features(waves);
    overall.learn(steps_before_pruning);
    overall.keep_features(Grid::most_features);
    features_ = overall.covariance().features;
    corners_ = overall.covariance().steps;

    for (const auto& region : regions) {
        GaussianProcess process(overall, region.seen);
        // Errors are taken before the amplitudes have been fitted to these few, which would flatter them.
        process.learn(0);
        const auto local = process.leave_one_out();
        for (size_t i = 0; i < region.members.size(); ++i)
            held_out_errors_[region.members[i]] = local[i].error;
        process.learn(local_steps);
        process.finish();
        local_processes_.push_back({region.box, std::move(process)});
    }
    if (regions.empty()) {
        overall.learn(steps_after_pruning);
        held_out_errors_ = overall.held_out_errors(all_steps);
        overall.finish();
        local_processes_.push_back({everywhere, std::move(overall)});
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

std::vector<double> Learned::ask_local_processes(
    const std::vector<Location>& locations, size_t width,
    std::vector<double> (GaussianProcess::*ask)(const std::vector<Location>&) const) const {
    std::vector<double> result(locations.size() * width);
    for (const auto& [region, process] : local_processes_) {
        std::vector<size_t> places;
        std::vector<Location> own;
        for (size_t i = 0; i < locations.size(); ++i) {
            if (!region_holds(region, locations[i])) continue;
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
