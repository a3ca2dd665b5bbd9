#include "models/table/grid.h"

#include <bit>
#include <functional>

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
    for (size_t axis = 0; axis < most_sizes; ++axis) {
        const uint32_t count = lattice.counts[axis];
        const auto& ticks = lattice.ticks[axis];
        const bool rises = std::ranges::adjacent_find(ticks, std::not_fn(std::less{})) == ticks.end();
        if (count < 1 || count >= 1U << 15) return false;
        if (!ticks.empty() && (count < 2 || ticks.size() != count || !rises)) return false;
    }
    return values % per_node == 0 && lattice.node_count() == values / per_node;
}

}  // namespace

Lattice Lattice::covering(const Box& box, double nodes, double finest_octaves, Ticks ticks) {
    Lattice lattice{.ticks = std::move(ticks)};
    for (double spacing = finest_octaves;; spacing *= 1.05) {
        size_t fewest = 1;
        for (size_t axis = 0; axis < most_sizes; ++axis) {
            lattice.origin[axis] = octave_of(box.low[axis]);
            const double span = octave_of(box.high[axis]) - lattice.origin[axis];
            const double gaps = std::ceil(span / spacing);
            const auto given = static_cast<uint32_t>(lattice.ticks[axis].size());
            lattice.counts[axis] = given > 0 ? given : static_cast<uint32_t>(gaps) + 1;
            lattice.nodes_per_octave[axis] = span > 0 ? gaps / span : 0;
            fewest *= std::max(given, span > 0 ? 2U : 1U);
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
            if (!ticks[axis].empty()) all[node][axis] = ticks[axis][rest % counts[axis]];
        }
    }
    return all;
}

void Grid::prepare() {
    has_ticks_ = !std::ranges::all_of(fine.ticks, &std::vector<double>::empty);
    for (const size_t first_lane : {size_t{0}, most_sizes}) {
        const Lattice& lattice = first_lane == 0 ? fine : coarse;
        auto stride = static_cast<uint32_t>(first_lane == 0 ? 1 : fields_per_node());
        for (size_t axis = 0; axis < most_sizes; stride *= lattice.counts[axis++]) {
            if (lattice.counts[axis] == 1) continue;
            const size_t lane = first_lane + axis;
            axes_.origin[lane] = static_cast<float>(lattice.origin[axis]);
            axes_.nodes_per_octave[lane] = static_cast<float>(lattice.nodes_per_octave[axis]);
            axes_.last_cell[lane] = static_cast<float>(lattice.counts[axis] - 2);
            axes_.stride[lane] = static_cast<int32_t>(stride);
        }
    }
    blocks_.assign(fields_per_node() / lanes, {});
    for (size_t place = 0; place < features.size(); ++place) {
        const Feature& feature = features[place];
        Block& block = blocks_[place / lanes];
        const size_t lane = place % lanes;
        if (feature.kind == Feature::Kind::wave) {
            block.first_tiles[feature.first][lane] = 1 / feature.first_tile;
            block.second_tiles[feature.second][lane] = feature.second_tile > 0 ? 1 / feature.second_tile : 0;
            block.waves_per_tile[lane] = 1 / feature.units;
            block.half_wave[lane] = feature.units / 2;
            block.has_waves = true;
        } else {
            for (const size_t axis : {feature.first, feature.second})
                block.zero_bits[axis][lane] = static_cast<int32_t>(feature.units) - 1;
            block.if_aligned[lane] = static_cast<float>(feature.value_at({0, 0, 0, 0}));
            block.if_not[lane] = static_cast<float>(feature.value_at({1, 1, 1, 1}));
        }
    }
}

bool Grid::is_sound() const {
    const auto is_fair = [](const Feature& each) {
        return each.first < most_sizes && each.second < most_sizes && each.units >= 1 && each.units < 1e6 &&
               each.first_tile >= 1;
    };
    return features.size() <= most_features && std::ranges::all_of(features, is_fair) &&
           has_nodes(fine, smooth.size(), 1) && has_nodes(coarse, fields.size(), fields_per_node()) &&
           std::ranges::all_of(
               trend, [](const Term& each) { return std::ranges::max(each.powers) <= Term::highest_power; });
}

}  // namespace perfcal
