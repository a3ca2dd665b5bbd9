#include "models/families/cliffs.h"
#include "models/families/learned.h"
#include "models/fitting/fit.h"

namespace perfcal {
namespace {

constexpr double knots_per_octave = 16;
constexpr double time_tolerance = 0.003;
constexpr double spread_tolerance = 0.15;
constexpr size_t spread_samples = 64;

// A table is rounded to a few parts in ten thousand, which lets a shard compress it to half.

float as_logarithm(double value) {
    return static_cast<float>(std::round(value * 4096) / 4096);
}

float as_time(double log_time) {
    int exponent = 0;
    const double mantissa = std::frexp(std::exp(std::clamp(log_time, -80.0, 80.0)), &exponent);
    return static_cast<float>(std::ldexp(std::round(mantissa * 8192) / 8192, exponent));
}

float as_width(double spread) {
    return static_cast<float>(std::ceil(std::exp(std::min(spread, 20.0)) * 4096) / 4096);
}

std::vector<double> candidate_knots(const Regression& regression, double least, double greatest) {
    std::vector<double> knots = regression.corners();
    for (double step = 0; least * std::exp2(step / knots_per_octave) < greatest; ++step) {
        knots.push_back(std::round(least * std::exp2(step / knots_per_octave)));
    }
    knots.insert(knots.end(), {least, greatest});
    std::erase_if(knots, [&](double knot) { return knot < least || knot > greatest; });
    std::ranges::sort(knots);
    knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
    return knots;
}

std::vector<float> times_at(const Regression& regression, const std::vector<double>& knots) {
    std::vector<Location> locations;
    for (const double knot : knots) locations.push_back({knot, 1, 1, 1});
    std::vector<float> times;
    const auto* learned = dynamic_cast<const Learned*>(&regression);
    if (learned == nullptr) {
        std::ranges::transform(regression.log_times(locations), std::back_inserter(times), as_time);
        return times;
    }
    const auto& features = learned->features();
    const std::vector<double> smooth = learned->smooth_at(locations);
    const std::vector<double> coefficients = learned->coefficients_at(locations);
    for (size_t knot = 0; knot < knots.size(); ++knot) {
        for (const double alignment : Curves::alignments) {
            double log_time = smooth[knot];
            for (size_t i = 0; i < features.size(); ++i) {
                const double size = features[i].kind == Feature::Kind::alignment ? alignment : knots[knot];
                log_time += coefficients[knot * features.size() + i] * features[i].value_at({size, 1, 1, 1});
            }
            times.push_back(as_time(log_time));
        }
    }
    return times;
}

std::vector<float> widths_at(const std::vector<double>& knots, const Observations& observations,
                             const Spread& spread) {
    // Along the diagonal of the box, whose volumes are the knots'.
    const Box box = observations.box();
    std::vector<double> samples;
    for (size_t i = 0; i <= spread_samples; ++i) {
        Location at;
        for (size_t axis = 0; axis < most_sizes; ++axis) {
            at[axis] = box.low[axis] * std::exp2(box.octaves(axis) * static_cast<double>(i) / spread_samples);
        }
        samples.push_back(spread.at(at));
    }
    std::vector<double> spreads;
    const double octaves = std::max(std::log2(knots.back() / knots.front()), 1e-9);
    for (const double knot : knots) {
        spreads.push_back(samples.at(
            static_cast<size_t>(std::lround(std::log2(knot / knots.front()) / octaves * spread_samples))));
    }
    // Nothing tells on which side of a cliff the sizes in its gap lie.
    for (const auto& cliff : find_cliffs(observations)) {
        auto knot = static_cast<size_t>(std::ranges::lower_bound(knots, cliff.below) - knots.begin());
        for (; knots[knot] < cliff.above; ++knot)
            spreads[knot] = std::max(spreads[knot], 0.8 * std::abs(cliff.jump));
    }
    std::vector<float> widths;
    std::ranges::transform(spreads, std::back_inserter(widths), as_width);
    return widths;
}

/// The farthest knot that a straight line from `first` can reach while it passes near all those between.
size_t reach_from(const Curves& curves, size_t first) {
    const size_t count = curves.times_us.size() / curves.knots.size();
    std::vector<std::pair<double, double>> allowed_slopes(count, {-INFINITY, INFINITY});
    for (size_t last = first + 1; last < curves.knots.size(); ++last) {
        const double run = curves.knots[last] - curves.knots[first];
        for (size_t curve = 0; curve < count; ++curve) {
            const double time = curves.times_us[last * count + curve];
            const double slope = (time - curves.times_us[first * count + curve]) / run;
            auto& [least, greatest] = allowed_slopes[curve];
            if (slope < least || slope > greatest) return last - 1;
            least = std::max(least, slope - time_tolerance * time / run);
            greatest = std::min(greatest, slope + time_tolerance * time / run);
        }
        if (std::abs(std::log(curves.widths[last]) / std::log(curves.widths[first]) - 1) > spread_tolerance)
            return last;
    }
    return curves.knots.size() - 1;
}

Curves simplified(const Curves& full) {
    const size_t count = full.times_us.size() / full.knots.size();
    Curves kept;
    for (size_t knot = 0;; knot = reach_from(full, knot)) {
        kept.knots.push_back(full.knots[knot]);
        kept.widths.push_back(full.widths[knot]);
        std::ranges::copy(std::span(full.times_us).subspan(knot * count, count),
                          std::back_inserter(kept.times_us));
        if (knot + 1 == full.knots.size()) return kept;
    }
}

Grid grid_of(const Polynomial& trend, const Learned* learned, const Observations& observations,
             const Spread& spread) {
    // Few observations give a correction with little detail.
    const auto count = static_cast<double>(observations.size());
    const Box box = observations.box();
    Grid grid;
    grid.trend = trend.terms();
    grid.smooth = {0};
    grid.coarse = Lattice::covering(box, std::clamp(4 * count, 125.0, 512.0), 0.5);
    std::vector<double> coefficients;
    if (learned != nullptr) {
        grid.fine = Lattice::covering(box, std::clamp(45 * count, 2200.0, 14'000.0), 0.1);
        const std::vector<Location> nodes = grid.fine.nodes();
        const std::vector<double> smooth = learned->smooth_at(nodes);
        grid.smooth.clear();
        for (size_t i = 0; i < nodes.size(); ++i)
            grid.smooth.push_back(as_logarithm(smooth[i] - trend.log_time(nodes[i])));
        grid.features = learned->features();
        coefficients = learned->coefficients_at(grid.coarse.nodes());
    }
    // Waves cost more to read, so they share as few blocks as they can.
    const std::vector<Feature> learnt = grid.features;
    std::ranges::stable_sort(grid.features, std::greater{}, &Feature::kind);
    auto at_node = coefficients.begin();
    for (const auto& node : grid.coarse.nodes()) {
        for (const auto& feature : grid.features)
            grid.fields.push_back(as_logarithm(at_node[std::ranges::find(learnt, feature) - learnt.begin()]));
        grid.fields.resize(grid.fields.size() + grid.fields_per_node() - learnt.size() - 1);
        grid.fields.push_back(as_width(spread.at(node)));
        at_node += std::ssize(learnt);
    }
    return grid;
}

}  // namespace

std::variant<Curves, Grid> tabulate(const Regression& regression, const Observations& observations,
                                    const Spread& spread) {
    if (observations.dimensions > 1) {
        if (const auto* learned = dynamic_cast<const Learned*>(&regression)) {
            return grid_of(learned->trend().polynomial, learned, observations, spread);
        }
        if (const auto* polynomial = dynamic_cast<const Polynomial*>(&regression)) {
            return grid_of(*polynomial, nullptr, observations, spread);
        }
    }
    const Box box = observations.box();
    Curves curves;
    curves.knots = candidate_knots(regression, volume_at(box.low), volume_at(box.high));
    curves.times_us = times_at(regression, curves.knots);
    curves.widths = widths_at(curves.knots, observations, spread);
    return simplified(curves);
}

}  // namespace perfcal
