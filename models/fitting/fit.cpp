#include "models/fitting/fit.h"

#include <memory>

#include "core/statistics.h"
#include "models/families/history.h"
#include "models/families/learned.h"
#include "models/families/power_laws.h"
#include "models/fitting/outliers.h"
#include "models/fitting/tabulate.h"

namespace perfcal {
namespace {

constexpr size_t most_observations = 16'000;  // more add little to what a table can hold
constexpr size_t most_when_bounded = 6000;
constexpr size_t folds = 6;
constexpr size_t fewest_to_overrule = 100;
constexpr double apart_in_widths = 3;
constexpr double most_noise_share = 0.8;   // so that many visits to a size always prevail
constexpr double simplicity_bonus = 1.03;  // a richer family must be this much better

struct Entry {
    Family family;
    std::shared_ptr<const Regression> regression;
    std::vector<double> errors;  ///< held out, of each observation; none if they are too few
};

/// With one size, the two ends could only be extrapolated, which is not the family's doing.
bool is_tested(const Observations& observations, size_t place) {
    return place > 0 && place + 1 < observations.size();
}

template <class Fitted>
Entry cross_validate(Family family, const Observations& observations, size_t fold_count = folds) {
    Entry entry{family, std::make_shared<Fitted>(observations)};
    if (observations.size() < 3) return entry;
    entry.errors.resize(observations.size());
    for (size_t fold = 0; fold < std::min(fold_count, observations.size() - 2); ++fold) {
        const auto is_held_out = [&](size_t i) {
            return is_tested(observations, i) && (i - 1) % fold_count == fold;
        };
        const Fitted blind(observations.where(std::not_fn(is_held_out)));
        for (size_t i = 0; i < observations.size(); ++i) {
            if (is_held_out(i))
                entry.errors[i] = observations.all[i].log_time - blind.log_time(observations.all[i].at);
        }
    }
    return entry;
}

std::vector<Entry> fit_families(const Observations& observations, Effort effort) {
    const size_t count = observations.size();
    std::vector<Entry> entries;
    if (count >= 3) entries.push_back(cross_validate<PowerLaw>(Family::power_law, observations));
    if (count >= 5) {
        entries.push_back(cross_validate<OffsetPowerLaw>(Family::power_law_offset, observations));
        entries.push_back(cross_validate<Polynomial>(Family::multiple_regression, observations));
    }
    if (count >= 8) entries.push_back(cross_validate<Piecewise>(Family::piecewise, observations));
    entries.push_back(cross_validate<History>(Family::history, observations));
    if (count >= 8 && effort != Effort::quick) {
        const auto learned = std::make_shared<Learned>(observations);
        entries.push_back({Family::learned, learned, learned->held_out_errors()});
    }
    return entries;
}

std::vector<double> tested_errors(const Entry& entry) {
    if (entry.errors.empty()) return {};
    return {entry.errors.begin() + 1, entry.errors.end() - 1};
}

/// The mean error, with large ones tamed: beside a cliff, every family is wrong, and by chance amounts.
double loss_of(const std::vector<double>& errors) {
    double sum = 0;
    for (const double error : errors) sum += std::log1p(std::abs(error) / 0.1);
    return sum / static_cast<double>(errors.size()) + 1e-2;
}

/// Among few points with large errors, some family often wins by luck. The learned one can follow whatever
/// the others can, so it has the benefit of that doubt.
double penalised_loss(const Entry& entry) {
    const std::vector<double> errors = tested_errors(entry);
    const double luck = std::min(1.5, 20 * accuracy_of(errors).mean) / std::sqrt(errors.size());
    return loss_of(errors) * (entry.family == Family::learned ? 1 : 1 + luck);
}

const Entry& choose(const std::vector<Entry>& entries) {
    const Entry* best = &entries.front();
    for (const auto& entry : entries) {
        if (&entry != best && simplicity_bonus * penalised_loss(entry) < penalised_loss(*best)) best = &entry;
    }
    return *best;
}

/// The exponent of a power law that fits about as well as the best family; 0 if there is none.
double exponent_of_law(const std::vector<Entry>& entries, const Entry& best) {
    for (const auto& entry : entries) {
        const std::vector<double> errors = tested_errors(entry);
        if (errors.empty() || accuracy_of(errors).p90 > 0.1 ||
            loss_of(errors) > 1.3 * loss_of(tested_errors(best)))
            continue;
        if (const auto* law = dynamic_cast<const PowerLaw*>(entry.regression.get())) return law->exponent();
        if (const auto* law = dynamic_cast<const OffsetPowerLaw*>(entry.regression.get()))
            return law->exponent();
    }
    return 0;
}

/// How much of a size's distance from the model is noise, which another visit would not repeat. Among few
/// sizes a model knows too little to overrule any.
double noise_share(const Points& points, const Entry& best) {
    if (best.errors.size() < fewest_to_overrule) return 0;
    const double ratio = points.disagreement / std::max(accuracy_of(best.errors).p90, 1e-9);
    return std::min(most_noise_share, ratio * ratio);
}

MeasuredTimes measured_times(const Points& points, const std::vector<PointKind>& kinds,
                             const TimeTable& table, const Spread& spread, double noise) {
    std::vector<int64_t> all_sizes;
    std::vector<Reading> readings;
    for (size_t i = 0; i < points.all.size(); ++i) {
        if (kinds[i] == PointKind::outlier) continue;
        const Point& point = points.all[i];
        const Estimate nearby = table.predict(point.sizes);
        const double nearby_width = std::log(nearby.high_us / nearby.time_us);
        const double to_model = std::log(nearby.time_us / point.time_us);
        const bool is_isolated = kinds[i] == PointKind::isolated;
        const double own_width = is_isolated && point.visits == 1
                                     ? std::abs(to_model)
                                     : spread.when_measured(point.time_us, nearby_width, points.disagreement);
        // The model's weight falls with each visit. A size that lies far outside its interval is no mere
        // noise.
        const bool is_apart = is_isolated || std::abs(to_model) > apart_in_widths * nearby_width;
        const double weight = is_apart ? 0 : noise / (noise + (1 - noise) * point.visits);
        const double width =
            std::lerp(std::max(own_width, std::min(point.spread, 1.0)), nearby_width, weight);
        all_sizes.insert(all_sizes.end(), point.sizes.begin(), point.sizes.end());
        readings.push_back({point.time_us * std::exp(weight * to_model), std::exp(width)});
    }
    return {std::move(all_sizes), std::move(readings)};
}

FamilyFit describe(const Entry& entry, const CodeletInfo& codelet) {
    FamilyFit contender{entry.family, entry.regression->formula(codelet.size_names())};
    if (!entry.errors.empty()) contender.error = accuracy_of(tested_errors(entry));
    return contender;
}

std::vector<CheckedRange> checks_of(const Points& points) {
    std::vector<CheckedRange> ranges{{0, points.all.front().verification}};
    for (size_t i = 1; i < points.all.size(); ++i) {
        const Point& point = points.all[i];
        if (point.verification != ranges.back().verification)
            ranges.push_back(
                {std::sqrt(volume(points.all[i - 1].sizes) * volume(point.sizes)), point.verification});
    }
    return ranges;
}

PowerCurve power_of(const Points& points, const TimeTable& table) {
    std::vector<PowerCurve::Reading> readings;
    for (const auto& point : points.all) {
        if (point.watts > 0) readings.push_back({table.predict(point.sizes).time_us, point.watts});
    }
    return PowerCurve::through(std::move(readings));
}

}  // namespace

Accuracy accuracy_of(const std::vector<double>& errors) {
    std::vector<double> shares;
    for (const double error : errors) shares.push_back(std::abs(std::expm1(-error)));
    return {median(shares), quantile(shares, 0.9), mean(shares)};
}

double expected_fit_seconds(size_t points, size_t dimensions) {
    const auto count = static_cast<double>(std::min(points, most_when_bounded));
    // The first sizes go to the process that chooses the features, and all to the local ones.
    if (dimensions == 1) return 0.005 + 2e-4 * std::min(count, 260.0) + 6e-5 * count;
    return 0.015 + 6e-4 * std::min(count, 600.0) + 3.5e-4 * count;
}

Model fit_model(const CodeletInfo& codelet, const Points& points, Effort effort, const Work& work) {
    const Screened screened = screen(points);
    const Observations observations =
        screened.sound.thinned(effort == Effort::full ? most_observations : most_when_bounded);
    const std::vector<Entry> entries = fit_families(observations, effort);
    const Entry& best = choose(entries);

    const Spread spread(codelet, observations, best.errors);
    Model model;
    model.regression = best.regression;
    model.table.range = range_of(work, screened.sound, exponent_of_law(entries, best));
    model.table.between = tabulate(*best.regression, observations, spread);
    model.table.prepare();
    model.table.measured =
        measured_times(points, screened.kinds, model.table, spread, noise_share(points, best));
    model.table.power = power_of(points, model.table);

    model.report.checks = checks_of(points);
    model.report.doubts = points.doubts();
    model.report.chosen = describe(best, codelet);
    for (const auto& entry : entries) {
        model.report.contenders.push_back(describe(entry, codelet));
        const auto* piecewise = dynamic_cast<const Piecewise*>(entry.regression.get());
        if (piecewise != nullptr && (observations.dimensions == 1 || &entry == &best)) {
            model.report.breakpoints = piecewise->breakpoints();
        }
    }
    for (size_t i = 0; i < points.all.size(); ++i) {
        if (screened.kinds[i] == PointKind::outlier) model.report.outliers.push_back(points.all[i].sizes);
    }
    return model;
}

}  // namespace perfcal
