#include "models/table/grid.h"

#include <bit>

namespace perfcal {
namespace {

constexpr double mantissa_steps = 0x1p52;

/// A double's bits are its base-2 logarithm, made straight between powers of two, and cost nothing.
double octave_of(double size) {
    return static_cast<double>(std::bit_cast<int64_t>(size) - std::bit_cast<int64_t>(1.0)) / mantissa_steps;
}

double size_of_octave(double octave) {
    return std::bit_cast<double>(static_cast<int64_t>(octave * mantissa_steps) + std::bit_cast<int64_t>(1.0));
}

bool has_nodes(const Lattice& lattice, size_t values, size_t per_node) {
    const auto is_fair = [](uint32_t count) { return count >= 1 && count < 1U << 15; };
    return std::ranges::all_of(lattice.counts, is_fair) && values % per_node == 0 &&
           lattice.node_count() == values / per_node;
}

}  // namespace

Lattice Lattice::covering(const Box& box, double nodes, double finest_octaves) {
    Lattice lattice;
    for (double spacing = finest_octaves;; spacing *= 1.05) {
        size_t fewest = 1;
        for (size_t axis = 0; axis < most_sizes; ++axis) {
            lattice.origin[axis] = octave_of(box.low[axis]);
            const double span = octave_of(box.high[axis]) - lattice.origin[axis];
            const double gaps = std::ceil(span / spacing);
            lattice.counts[axis] = static_cast<uint32_t>(gaps) + 1;
            lattice.nodes_per_octave[axis] = span > 0 ? gaps / span : 0;
            fewest *= span > 0 ? 2 : 1;
        }
        if (lattice.node_count() <= std::max(fewest, static_cast<size_t>(nodes))) return lattice;
    }
}

size_t Lattice::node_count() const {
    return size_t{counts[0]} * counts[1] * counts[2] * counts[3];
}

std::vector<Location> Lattice::nodes() const {
    std::vector<Location> all(node_count());
    for (size_t node = 0; node < all.size(); ++node) {
        for (size_t axis = 0, rest = node; axis < most_sizes; rest /= counts[axis++]) {
            const auto step = static_cast<double>(rest % counts[axis]);
            all[node][axis] = size_of_octave(origin[axis] + (step > 0 ? step / nodes_per_octave[axis] : 0));
        }
    }
    return all;
}

Lattice::Corners Lattice::around(const Location& inside) const {
    Corners corners;
    corners.nodes[0] = 0;
    corners.weights[0] = 1;
    for (uint32_t axis = 0, stride = 1; axis < most_sizes; stride *= counts[axis++]) {
        if (counts[axis] == 1) continue;
        const double position =
            std::max(0.0, (octave_of(inside[axis]) - origin[axis]) * nodes_per_octave[axis]);
        const auto below = static_cast<uint32_t>(std::min<double>(counts[axis] - 2, position));
        const auto share = static_cast<float>(position - below);
        for (size_t i = 0; i < corners.count; ++i) {
            corners.nodes[i] += below * stride;
            corners.nodes[corners.count + i] = corners.nodes[i] + stride;
            corners.weights[corners.count + i] = corners.weights[i] * share;
            corners.weights[i] *= 1 - share;
        }
        corners.count *= 2;
    }
    return corners;
}

Reading Grid::read(const Location& exact, const Location& inside) const {
    double correction = 0;
    const auto near = fine.around(inside);
    for (size_t i = 0; i < near.count; ++i) correction += near.weights[i] * smooth[near.nodes[i]];

    const size_t per_node = features.size() + 1;
    std::array<float, most_features + 1> here{};
    const auto far = coarse.around(inside);
    for (size_t i = 0; i < far.count; ++i) {
        const float* node = &fields[far.nodes[i] * per_node];
        for (size_t field = 0; field < per_node; ++field) here[field] += far.weights[i] * node[field];
    }
    for (size_t i = 0; i < features.size(); ++i) correction += here[i] * features[i].value_at(exact);
    return {sum_at(trend, inside) * std::exp(correction), here[features.size()]};
}

bool Grid::is_sound() const {
    const auto is_fair = [](const Feature& each) {
        return each.first < most_sizes && each.second < most_sizes && each.units >= 1 && each.units < 1e6 &&
               each.first_tile >= 1;
    };
    return features.size() <= most_features && std::ranges::all_of(features, is_fair) &&
           has_nodes(fine, smooth.size(), 1) && has_nodes(coarse, fields.size(), features.size() + 1);
}

}  // namespace perfcal
