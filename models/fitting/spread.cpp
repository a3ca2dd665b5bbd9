#include "models/fitting/spread.h"

#include <numeric>

#include "core/statistics.h"
#include "core/transfer.h"

namespace perfcal {
namespace {

// How far times move from one process to the next, which the times of one process cannot show.
constexpr double least_for_kernels = 0.02;
constexpr double least_for_host_links = 0.12;

constexpr double untested = 0.4;
constexpr double per_octave_of_gap = 0.04;
constexpr size_t most_errors = 1500;

Location in_octaves(Location at) {
    for (double& size : at) size = std::log2(size);
    return at;
}

double squared_distance(const Location& a, const Location& b) {
    double sum = 0;
    for (size_t axis = 0; axis < most_sizes; ++axis) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    return sum;
}

}  // namespace

Spread::Spread(const CodeletInfo& codelet, const Observations& errors, const Observations& observations) {
    least_ = is_link(codelet.name) ? least_for_host_links : least_for_kernels;

    for (const auto& each : observations.thinned(most_errors).all) observed_.push_back(in_octaves(each.at));
    std::vector<double> gaps;
    for (const auto& place : observed_) gaps.push_back(gap_at(place));
    usual_gap_ = observed_.size() > 2 ? median(gaps) : 0;
    if (errors.size() == 0) return;

    for (const auto& [at, error] : errors.thinned(most_errors).all) {
        places_.push_back(in_octaves(at));
        errors_.push_back(std::max(std::abs(error), 1e-6));
    }
    const auto count = static_cast<double>(errors_.size());
    mean_error_ = std::accumulate(errors_.begin(), errors_.end(), 0.0) / count;
    std::vector<double> ratios;
    for (size_t i = 0; i < errors_.size(); ++i) ratios.push_back(errors_[i] / scale_at(places_[i], i));
    // With under ten errors, a new one exceeds the largest more than one time in ten.
    factor_ =
        quantile(ratios, std::min(1.0, 0.89 * (count + 0.5) / count)) * std::max(1.0, std::sqrt(9 / count));
}

double Spread::scale_at(const Location& octaves, size_t left_out) const {
    std::vector<std::pair<double, double>> nearest;
    for (size_t i = 0; i < errors_.size(); ++i) {
        if (i != left_out) nearest.emplace_back(squared_distance(octaves, places_[i]), errors_[i]);
    }
    const auto wanted = static_cast<size_t>(2 * std::sqrt(errors_.size()));
    const auto last = nearest.begin() + static_cast<ptrdiff_t>(std::min(wanted, nearest.size()));
    std::ranges::nth_element(nearest, last);
    std::sort(nearest.begin(), last);
    double total = 0.5;
    double sum = total * mean_error_;
    double weight = 1;
    for (auto each = nearest.begin(); each != last; ++each, weight -= 1.0 / static_cast<double>(wanted)) {
        total += weight;
        sum += weight * each->second;
    }
    return sum / total;
}

double Spread::gap_at(const Location& octaves) const {
    double least = INFINITY;
    for (const auto& place : observed_) {
        if (place != octaves) least = std::min(least, squared_distance(place, octaves));
    }
    return std::isfinite(least) ? std::sqrt(least) : 0;
}

double Spread::at(const Location& location) const {
    const Location octaves = in_octaves(location);
    const double tested = errors_.empty() ? untested : factor_ * scale_at(octaves, errors_.size());
    const bool is_observed = std::ranges::count(observed_, octaves) != 0;
    const double far = is_observed ? 0 : per_octave_of_gap * std::max(0.0, gap_at(octaves) - usual_gap_);
    return std::max(least_, std::hypot(tested, far, least_ / 2));
}

double Spread::when_measured(double nearby, double disagreement) const {
    // With no second visit, noise cannot be told from structure: it lies between none and all of the errors.
    return std::max(least_, disagreement > 0 ? disagreement : std::sqrt(least_ * nearby));
}

}  // namespace perfcal
