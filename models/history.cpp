#include "models/history.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/statistics.h"

namespace perfcal {
namespace {

// Spreads are half-widths of an interval around the logarithm of a time.
constexpr double least_spread = 0.02;    // what fresh processes differ by on a quiet machine
constexpr double untested_spread = 0.3;  // between points that are too few to test against each other
constexpr double spread_per_log_distance = 0.2;
constexpr double largest_log_time = 300;

double log_of(int64_t size) {
    return std::log(static_cast<double>(size));
}

double log_volume(std::span<const int64_t> sizes) {
    double sum = 0;
    for (const int64_t size : sizes) sum += log_of(size);
    return sum;
}

/// Adds how far the visits lie from each other to `disagreements`.
History::Point pool(std::vector<const StoredTime*> visits, std::vector<double>& disagreements) {
    const auto is_in_doubt = [](const StoredTime* visit) { return visit->summary.in_doubt; };
    History::Point point{visits.front()->sizes};
    point.in_doubt = std::ranges::all_of(visits, is_in_doubt);
    point.verification = std::ranges::max(visits, {}, &StoredTime::verification)->verification;
    if (!point.in_doubt) std::erase_if(visits, is_in_doubt);

    std::vector<double> medians;
    std::vector<double> widths;
    for (const auto* visit : visits) {
        if (!medians.empty()) {
            disagreements.push_back(std::abs(std::log(visit->summary.median_us / medians.back())));
        }
        medians.push_back(visit->summary.median_us);
        widths.push_back(std::log(visit->summary.high_us / visit->summary.low_us) / 2);
    }
    point.time_us = median(medians);
    point.spread = median(widths);
    point.visits = static_cast<int>(visits.size());
    return point;
}

/// The rate stays as it was at the top where the manifest declares the work; else the last slope goes on.
double growth_beyond(const CodeletInfo& codelet, const std::vector<History::Point>& points) {
    const Sizes& top = points.back().sizes;
    Sizes doubled = top;
    for (int64_t& size : doubled) size *= 2;
    const auto work = [&](const Sizes& sizes) {
        return codelet.flops.empty() ? codelet.bytes_at(sizes) : codelet.flops_at(sizes);
    };
    if (work(top) > 0 && work(doubled) > 0) {
        return std::log(work(doubled) / work(top)) / (log_volume(doubled) - log_volume(top));
    }
    const auto lower = std::find_if(points.rbegin(), points.rend(), [&](const auto& point) {
        return 2 * volume(point.sizes) <= volume(top);
    });
    if (lower == points.rend()) return 1;
    return std::clamp(
        std::log(points.back().time_us / lower->time_us) / (log_volume(top) - log_volume(lower->sizes)), 1.0,
        4.0);
}

}  // namespace

History::History(const CodeletInfo& codelet, const std::vector<StoredTime>& times)
    : smallest_(times.at(0).sizes), largest_(smallest_) {
    std::map<Sizes, std::vector<const StoredTime*>> visits;
    for (const auto& time : times) visits[time.sizes].push_back(&time);
    std::vector<double> disagreements;
    for (const auto& [sizes, at_size] : visits) {
        points_.push_back(pool(at_size, disagreements));
        std::ranges::transform(smallest_, sizes, smallest_.begin(), std::ranges::min);
        std::ranges::transform(largest_, sizes, largest_.begin(), std::ranges::max);
    }
    std::ranges::stable_sort(points_, {}, [](const Point& point) { return volume(point.sizes); });
    growth_ = growth_beyond(codelet, points_);

    const double noise = std::max(least_spread, disagreements.empty() ? 0 : quantile(disagreements, 0.9));
    for (auto& point : points_) point.spread = std::max(point.spread, noise);

    std::vector<double> misses;
    for (size_t i = 1; i + 1 < points_.size(); ++i) {
        misses.push_back(std::abs(log_time(points_[i].sizes, &points_[i]) - std::log(points_[i].time_us)));
    }
    interpolation_spread_ = std::max(noise, misses.size() < 3 ? untested_spread : quantile(misses, 0.9));
}

double History::along_curve(double log_size, const Point* left_out) const {
    const auto x = [](const Point& point) { return log_of(point.sizes[0]); };
    auto above = std::ranges::lower_bound(points_, log_size, {}, x);
    // Below the smallest size, time is mostly the launch, which does not shrink.
    if (above == points_.begin()) return std::log(above->time_us);
    const Point& below = *std::prev(above);
    if (above != points_.end() && &*above == left_out) ++above;
    const double slope =
        above == points_.end() ? growth_ : std::log(above->time_us / below.time_us) / (x(*above) - x(below));
    return std::log(below.time_us) + slope * (log_size - x(below));
}

double History::from_neighbours(std::span<const int64_t> sizes, const Point* left_out) const {
    // A line of log time against log volume, fitted with weights that favour nearby shapes.
    const double here = log_volume(sizes);
    double total = 0;
    double sum_x = 0;
    double sum_y = 0;
    double sum_xx = 0;
    double sum_xy = 0;
    for (const auto& point : points_) {
        if (&point == left_out) continue;
        double distance = 1e-9;
        for (size_t i = 0; i < sizes.size(); ++i) {
            distance += std::pow(log_of(sizes[i]) - log_of(point.sizes[i]), 2);
        }
        const double weight = std::pow(distance, -3);
        const double x = log_volume(point.sizes) - here;
        const double y = std::log(point.time_us);
        total += weight;
        sum_x += weight * x;
        sum_y += weight * y;
        sum_xx += weight * x * x;
        sum_xy += weight * x * y;
    }
    const double mean_x = sum_x / total;
    const double mean_y = sum_y / total;
    const double variance = sum_xx / total - mean_x * mean_x;
    const bool is_beyond = here > log_volume(points_.back().sizes);
    const double slope =
        is_beyond || variance < 1e-9
            ? growth_
            : std::clamp((sum_xy / total - mean_x * mean_y) / variance, 0.0, std::max(growth_, 1.0));
    return std::max(mean_y - slope * mean_x,
                    std::log(std::ranges::min(points_, {}, &Point::time_us).time_us));
}

double History::log_time(std::span<const int64_t> sizes, const Point* left_out) const {
    return sizes.size() == 1 ? along_curve(log_of(sizes[0]), left_out) : from_neighbours(sizes, left_out);
}

double History::distance_outside(std::span<const int64_t> sizes) const {
    double distance = 0;
    for (size_t i = 0; i < sizes.size(); ++i) {
        distance += std::abs(log_of(sizes[i]) - log_of(std::clamp(sizes[i], smallest_[i], largest_[i])));
    }
    return std::max(distance, log_volume(sizes) - log_volume(points_.back().sizes));
}

Verification History::verification_near(const Sizes& sizes) const {
    const auto distance = [&](const Point& point) {
        return std::abs(log_volume(point.sizes) - log_volume(sizes));
    };
    return std::ranges::min_element(points_, {}, distance)->verification;
}

Estimate History::predict(std::span<const int64_t> sizes) const {
    const auto with_spread = [](double time_us, double spread, Basis basis) {
        return Estimate{time_us, time_us * std::exp(-spread), time_us * std::exp(spread), basis};
    };
    for (const auto& point : points_) {
        if (std::ranges::equal(point.sizes, sizes)) {
            return with_spread(point.time_us, point.spread, Basis::measured);
        }
    }
    const double outside = distance_outside(sizes);
    return with_spread(std::exp(std::clamp(log_time(sizes, nullptr), -largest_log_time, largest_log_time)),
                       interpolation_spread_ + spread_per_log_distance * outside,
                       outside > 0 ? Basis::extrapolated : Basis::interpolated);
}

}  // namespace perfcal
