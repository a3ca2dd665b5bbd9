#include "engine/sizes/acquisition.h"

#include <set>

#include "models/families/gaussian_process.h"
#include "models/families/trend.h"
#include "models/fitting/outliers.h"

namespace perfcal::engine {
namespace {

constexpr int learning_steps = 6;
constexpr size_t most_learnt_from = 300;
constexpr double mean_of_magnitude = 0.8;  // of a normal variable, in standard deviations
constexpr double narrow_gap = 1.03;        // a cliff that is known this well needs no more sizes

/// How unsure the process is of the options, and how measuring one would change that.
class Posterior {
public:
    Posterior(std::vector<double> covariance, const std::vector<Option>& options)
        : covariance_(std::move(covariance)),
          count_(options.size()),
          weight_(mean_of_magnitude / static_cast<double>(count_)) {}

    double mean_error() const {
        double sum = 0;
        for (size_t i = 0; i < count_; ++i) sum += weight_ * std::sqrt(variance(i));
        return sum;
    }

    /// Each option's gain at the others. Its own is left out: users will hardly ask for that very size.
    std::vector<double> gains() const {
        std::vector<double> scales;
        for (size_t i = 0; i < count_; ++i) scales.push_back(weight_ / (2 * std::sqrt(variance(i))));
        std::vector<double> result;
        for (size_t option = 0; option < count_; ++option) {
            const double* row = &covariance_[option * count_];
            double sum = 0;
            for (size_t i = 0; i < count_; ++i) sum += i != option ? scales[i] * row[i] * row[i] : 0;
            result.push_back(sum / variance(option));
        }
        return result;
    }

    void assume_measured(size_t option) {
        const auto own = std::span(covariance_).subspan(option * count_, count_);
        const std::vector<double> row(own.begin(), own.end());
        const double own_variance = variance(option);
        for (size_t i = 0; i < count_; ++i) {
            const double share = row[i] / own_variance;
            for (size_t j = 0; j < count_; ++j) covariance_[i * count_ + j] -= share * row[j];
        }
    }

private:
    double variance(size_t option) const { return std::max(covariance_[option * (count_ + 1)], 1e-8); }

    std::vector<double> covariance_;
    size_t count_;
    double weight_;  ///< of each option
};

/// The mean error that a cliff's gap adds over the whole range, if the jump may be anywhere in it.
double error_from(const Cliff& cliff, const Box& box) {
    return std::abs(cliff.jump) / 3 * std::log2(cliff.above / cliff.below) / box.octaves(0);
}

std::vector<Sizes> suspects_among(const Points& points, const Screened& screened,
                                  const Observations& observations, const GaussianProcess& process,
                                  const std::vector<Cliff>& cliffs) {
    std::set<Location> doubted;
    const auto leave_one_out = process.leave_one_out();
    for (size_t i = 0; i < leave_one_out.size(); ++i) {
        const double error = std::abs(leave_one_out[i].error);
        if (error > 0.1 && error > 2.5 * std::sqrt(leave_one_out[i].variance))
            doubted.insert(observations.all[i].at);
    }
    // One disturbed time beside a cliff would send the search to the wrong half.
    for (const auto& cliff : cliffs) doubted.insert({cliff.jump > 0 ? cliff.above : cliff.below, 1, 1, 1});
    std::vector<Sizes> suspects;
    for (size_t i = 0; i < points.all.size(); ++i) {
        const Point& point = points.all[i];
        const bool is_doubted =
            screened.kinds[i] != PointKind::sound || doubted.contains(locate(point.sizes));
        if (is_doubted && point.visits == 1) suspects.push_back(point.sizes);
    }
    return suspects;
}

/// What splitting the cliffs' gaps at a size is expected to gain.
double gain_at_cliffs(const std::vector<Cliff>& cliffs, double size, const Box& box) {
    double gain = 0;
    for (const auto& cliff : cliffs) {
        const double progress = cliff.progress(size);
        gain += 2 * progress * (1 - progress) * error_from(cliff, box);
    }
    return gain;
}

}  // namespace

Acquisition choose_sizes(const Points& points, const std::vector<Option>& options, size_t count,
                         const std::function<bool(const Option&)>& accept) {
    if (options.empty()) return {};
    const Screened screened = screen(points);
    const Observations observations = screened.sound.thinned(most_learnt_from);
    Box box = observations.box();
    std::vector<Location> locations;
    for (const auto& option : options) box.include(locations.emplace_back(locate(option.sizes)));

    const Trend trend(observations);
    GaussianProcess process(
        covariance_for(observations.dimensions, box, [&](const Location& at) { return trend.log_time(at); }),
        trend.residuals(observations));
    process.learn(learning_steps);
    Posterior posterior(process.posterior_covariance(locations), options);
    std::vector<Cliff> cliffs = trend.cliffs;

    Acquisition acquisition{.error = posterior.mean_error(),
                            .suspects = suspects_among(points, screened, observations, process, cliffs)};
    for (const auto& cliff : cliffs) acquisition.error += error_from(cliff, box);
    std::set<size_t> open;
    for (size_t i = 0; i < options.size(); ++i) {
        if (std::isfinite(options[i].seconds)) open.insert(i);
    }
    while (acquisition.choices.size() < count && !open.empty()) {
        std::vector<double> gains = posterior.gains();
        for (const size_t i : open) gains[i] += gain_at_cliffs(cliffs, locations[i][0], box);
        const size_t best =
            std::ranges::max(open, {}, [&](size_t i) { return gains[i] / options[i].seconds; });
        open.erase(best);
        if (accept && !accept(options[best])) continue;
        acquisition.choices.push_back({best, gains[best]});
        posterior.assume_measured(best);
        // Which half holds the cliff is known only once the size has been measured.
        const double size = locations[best][0];
        std::erase_if(cliffs, [&](const Cliff& cliff) { return cliff.below < size && size < cliff.above; });
    }
    acquisition.has_open_cliff = std::ranges::any_of(trend.cliffs, [&](const Cliff& cliff) {
        return cliff.above > narrow_gap * cliff.below &&
               std::ranges::any_of(acquisition.choices, [&](const Choice& each) {
                   return gain_at_cliffs({cliff}, locations[each.option][0], box) > 0;
               });
    });
    return acquisition;
}

std::vector<double> cliff_middles(const Points& points) {
    std::vector<double> middles;
    for (const auto& cliff : find_cliffs(screen(points).sound))
        middles.push_back(std::sqrt(cliff.below * cliff.above));
    return middles;
}

}  // namespace perfcal::engine
