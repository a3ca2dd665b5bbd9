#include "models/fitting/tabulate.h"

#include <set>

#include "models/families/cliffs.h"
#include "models/families/learned.h"

namespace perfcal {
namespace {

constexpr double knots_per_octave = 16;
constexpr double time_tolerance = 0.003;
constexpr double spread_tolerance = 0.15;
constexpr size_t spread_samples = 64;
constexpr size_t least_repeats_of_tick = 8;  // sizes that are drawn at random repeat far less
constexpr double most_even_nodes = 14'000;
constexpr double most_swept_nodes = 40'000;  // 80 kB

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

std::vector<float> widths_at(const Curves& curves, const Observations& observations, const Spread& spread) {
    const std::vector<double>& knots = curves.knots;
    // Along the diagonal of the box, whose volumes are the knots'.
    const Box box = observations.box();
    std::vector<double> samples;
    for (size_t i = 0; i <= spread_samples; ++i) {
        Location at;
        for (size_t axis = 0; axis < most_sizes; ++axis) {
            at[axis] = box.low[axis] * std::exp2(box.octaves(axis) * static_cast<double>(i) / spread_samples);
        }
        const auto knot = std::lower_bound(knots.begin(), knots.end() - 1, volume_at(at)) - knots.begin();
        samples.push_back(spread.at(
            at, curves.times_us[static_cast<size_t>(knot) * curves.times_us.size() / knots.size()]));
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

/// The values of each size that was swept: one that takes a few values over and over. Its time may differ
/// sharply between them, and it will be asked for at the same ones.
Lattice::Ticks swept_sizes(const Observations& observations) {
    Lattice::Ticks ticks;
    for (size_t axis = 0; axis < observations.dimensions; ++axis) {
        std::set<double> values;
        for (const auto& each : observations.all) values.insert(each.at[axis]);
        if (values.size() > 1 && values.size() * least_repeats_of_tick <= observations.size())
            ticks[axis].assign(values.begin(), values.end());
    }
    const Box box = observations.box();
    const auto needed_nodes = [&] {
        double nodes = 1;
        for (size_t axis = 0; axis < most_sizes; ++axis)
            nodes *=
                ticks[axis].empty() ? 1 + 2 * box.octaves(axis) : static_cast<double>(ticks[axis].size());
        return nodes;
    };
    for (size_t dropped = 0; dropped < most_sizes && needed_nodes() > most_swept_nodes; ++dropped)
        std::ranges::max_element(ticks, {}, &std::vector<double>::size)->clear();
    return ticks;
}

void set_features(Grid& grid, const Learned& learned) {
    // Waves cost more to read, so they share as few blocks as they can.
    const std::vector<Feature>& learnt = learned.features();
    grid.features = learnt;
    std::ranges::stable_sort(grid.features, std::greater{}, &Feature::kind);
    grid.fields.resize(grid.coarse.node_count() * grid.fields_per_node());
    const std::vector<double> coefficients = learned.coefficients_at(grid.coarse.nodes());
    for (size_t i = 0; i < coefficients.size(); ++i) {
        const auto field =
            std::ranges::find(grid.features, learnt[i % learnt.size()]) - grid.features.begin();
        grid.fields[i / learnt.size() * grid.fields_per_node() + static_cast<size_t>(field)] =
            as_logarithm(coefficients[i]);
    }
}

/// Fills the fine lattice with what the trend and the features leave. A feature of swept sizes has its true
/// value at a node, so the node makes up for what the coarse lattice loses of it.
void set_smooth(Grid& grid, const Learned& learned, const Observations& observations) {
    const Lattice::Ticks ticks = swept_sizes(observations);
    const bool is_swept = !std::ranges::all_of(ticks, &std::vector<double>::empty);
    const auto is_known = [&](const Feature& each) {
        return !ticks[each.first].empty() && !ticks[each.second].empty();
    };
    Grid known = grid;
    for (size_t i = 0; i < known.fields.size(); ++i) {
        const size_t field = i % known.fields_per_node();
        if (field < known.features.size() && !is_known(known.features[field])) known.fields[i] = 0;
    }
    known.prepare();

    const double wanted = std::clamp(45.0 * static_cast<double>(observations.size()), 2200.0,
                                     is_swept ? most_swept_nodes : most_even_nodes);
    grid.fine = Lattice::covering(observations.box(), wanted, 0.1, ticks);
    const std::vector<Location> nodes = grid.fine.nodes();
    std::vector<double> log_times = learned.smooth_at(nodes);
    const std::vector<double> coefficients =
        is_swept ? learned.coefficients_at(nodes) : std::vector<double>{};
    const std::vector<Feature>& features = learned.features();
    for (size_t i = 0; i < coefficients.size(); ++i) {
        const Feature& feature = features[i % features.size()];
        const size_t node = i / features.size();
        if (is_known(feature)) log_times[node] += coefficients[i] * feature.value_at(nodes[node]);
    }
    grid.smooth.clear();
    for (size_t i = 0; i < nodes.size(); ++i) {
        const double served = known.read(sizes_at(nodes[i], observations.dimensions), nodes[i]).time_us;
        const double units = (log_times[i] - std::log(served)) / Grid::smooth_unit;
        grid.smooth.push_back(
            static_cast<int16_t>(std::lround(std::clamp<double>(units, INT16_MIN, INT16_MAX))));
    }
}

Grid grid_of(const Polynomial& trend, const Learned* learned, const Observations& observations,
             const Spread& spread) {
    Grid grid;
    grid.trend = trend.terms();
    grid.smooth = {0};
    // Few observations give a correction with little detail.
    const double nodes = std::clamp(4.0 * static_cast<double>(observations.size()), 125.0, 512.0);
    grid.coarse = Lattice::covering(observations.box(), nodes, 0.5);
    grid.fields.resize(grid.coarse.node_count() * grid.fields_per_node());
    if (learned != nullptr) {
        set_features(grid, *learned);
        set_smooth(grid, *learned, observations);
    }
    size_t end = 0;
    for (const auto& node : grid.coarse.nodes()) {
        end += grid.fields_per_node();
        grid.fields[end - 1] = as_width(spread.at(node, sum_at(grid.trend, node)));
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
    curves.widths = widths_at(curves, observations, spread);
    return simplified(curves);
}

}  // namespace perfcal
