#include "models/fitting/spread.h"

#include "core/statistics.h"
#include "core/transfer.h"

namespace perfcal {
namespace {

// Between processes, nine times in ten. An event timer's offset moves too, which shows in the shortest times.
constexpr double least_for_kernels = 0.025;
constexpr double least_for_short_kernels = 0.045;
constexpr double timer_shift_us = 0.25;
constexpr double least_for_host_links = 0.12;
constexpr double least_for_pageable_copies = 0.22;  // the host's cores copy these, through its caches

constexpr double untested = 0.4;
constexpr double per_octave_of_gap = 0.04;
constexpr double usual_factor = 2.4;           // of Laplace's distribution, and a little for an unsure scale
constexpr double weight_of_usual_factor = 40;  // in errors: four of them lie in the tail
constexpr double weight_of_mean_error = 2;     // in neighbours
constexpr double unseen_per_dimension = 0.7;   // over the number of sizes: a few may all miss a step by luck
constexpr double growth_with_spacing = 0.35;   // errors grow as this power of the distance between sizes
constexpr size_t spacing_neighbours = 3;
constexpr size_t most_errors = 3000;
constexpr size_t most_ratios = 600;  // these give the coverage to about a point

double least_if_link(std::string_view codelet) {
    if (!is_link(codelet)) return 0;
    const bool is_pageable =
        codelet == name_of(TransferKind::h2d_pageable) || codelet == name_of(TransferKind::d2h_pageable);
    return is_pageable ? least_for_pageable_copies : least_for_host_links;
}

/// At most `most` of the numbers below `count`.
std::vector<size_t> evenly(size_t count, size_t most) {
    std::vector<size_t> places(std::min(count, most));
    for (size_t i = 0; i < places.size(); ++i) places[i] = i * count / places.size();
    return places;
}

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

Spread::Spread(const CodeletInfo& codelet, const Observations& observations,
               const std::vector<double>& errors)
    : least_for_link_(least_if_link(codelet.name)) {
    for (const size_t place : evenly(observations.size(), most_errors)) {
        observed_.push_back(in_octaves(observations.all[place].at));
        // The two ends could only be extrapolated.
        if (place == 0 || place + 1 >= errors.size()) continue;
        places_.push_back(observed_.back());
        errors_.push_back(std::max(std::abs(errors[place]), 1e-6));
    }
    std::vector<double> gaps;
    for (const size_t i : evenly(observed_.size(), most_ratios)) gaps.push_back(gap_at(observed_[i], 1));
    usual_gap_ = observed_.size() > 2 ? median(gaps) : 0;
    if (errors_.empty()) return;

    std::vector<double> spacings;
    for (const Location& place : places_) spacings.push_back(gap_at(place, spacing_neighbours));
    usual_spacing_ = median(spacings);
    for (size_t i = 0; i < errors_.size(); ++i) errors_[i] /= sparseness(spacings[i]);

    const auto count = static_cast<double>(errors_.size());
    mean_error_ = mean(errors_);
    std::vector<double> ratios;
    for (const size_t i : evenly(errors_.size(), most_ratios))
        ratios.push_back(errors_[i] / scale_at(places_[i], i));
    // Few ratios say little of their tail, and few errors little of their scale.
    const double seen_factor = quantile(ratios, std::min(1.0, 0.885 * (count + 0.5) / count));
    factor_ =
        std::lerp(usual_factor, seen_factor, count / (count + weight_of_usual_factor)) * (1 + 2 / count);
    unseen_ = unseen_per_dimension * static_cast<double>(observations.dimensions) / count;
}

double Spread::least_at(double time_us) const {
    if (least_for_link_ > 0) return least_for_link_;
    return std::clamp(timer_shift_us / time_us, least_for_kernels, least_for_short_kernels);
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
    double total = weight_of_mean_error;
    double sum = total * mean_error_;
    double weight = 1;
    for (auto each = nearest.begin(); each != last; ++each, weight -= 1.0 / static_cast<double>(wanted)) {
        total += weight;
        sum += weight * each->second;
    }
    return sum / total;
}

double Spread::gap_at(const Location& octaves, size_t neighbours) const {
    std::vector<double> least(neighbours, INFINITY);  // squared, and rising
    for (const auto& other : observed_) {
        const double squared = squared_distance(octaves, other);
        if (squared == 0 || squared >= least.back()) continue;
        least.back() = squared;
        std::ranges::sort(least);
    }
    std::erase(least, INFINITY);
    for (double& each : least) each = std::sqrt(each);
    return least.empty() ? 0 : mean(least);
}

double Spread::sparseness(double spacing) const {
    return std::pow(std::max(1.0, spacing / usual_spacing_), growth_with_spacing);
}

double Spread::at(const Location& location, double time_us) const {
    const Location octaves = in_octaves(location);
    const double tested = errors_.empty() ? untested
                                          : std::hypot(factor_ * scale_at(octaves, errors_.size()) *
                                                           sparseness(gap_at(octaves, spacing_neighbours)),
                                                       unseen_);
    const bool is_observed = std::ranges::count(observed_, octaves) != 0;
    const double far = is_observed ? 0 : per_octave_of_gap * std::max(0.0, gap_at(octaves, 1) - usual_gap_);
    const double least = least_at(time_us);
    return std::max(least, std::hypot(tested, far, least / 2));
}

double Spread::when_measured(double time_us, double nearby, double disagreement) const {
    const double least = least_at(time_us);
    // With no second visit, noise cannot be told from structure: it lies between none and all of the errors.
    return std::max(least, disagreement > 0 ? disagreement : (least + nearby) / 2);
}

}  // namespace perfcal
