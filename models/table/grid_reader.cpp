// `Grid::read`, in the compiler's vector types: a scheduler calls it for every task and device.

#include <cstring>

#include "models/table/grid.h"

// ThreadSanitizer is not yet running when the loader chooses a clone.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define ALSO_FOR_AVX2 [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define ALSO_FOR_AVX2
#endif

namespace perfcal {
namespace {

using Floats [[gnu::vector_size(4 * Grid::lanes)]] = float;
using Integers [[gnu::vector_size(4 * Grid::lanes)]] = int32_t;

template <class Vector, class T>
Vector load(const T* first) {
    Vector vector;
    std::memcpy(&vector, first, sizeof vector);
    return vector;
}

Floats floats(const std::array<float, Grid::lanes>& values) {
    return load<Floats>(values.data());
}

Floats ceiling(Floats values) {
    for (size_t lane = 0; lane < Grid::lanes; ++lane) values[lane] = std::ceil(values[lane]);
    return values;
}

float value_at(const int16_t* node) {
    return *node;
}

Floats value_at(const float* node) {
    return load<Floats>(node);
}

/// Linearly along each axis, from the lowest corner of a cell.
template <size_t axes, class Node>
auto interpolate(const Node* corner, const int32_t* strides, const float* shares) {
    if constexpr (axes == 0) {
        return value_at(corner);
    } else {
        const auto low = interpolate<axes - 1>(corner, strides, shares);
        const auto high = interpolate<axes - 1>(corner + strides[axes - 1], strides, shares);
        return low + shares[axes - 1] * (high - low);
    }
}

/// The last tick but one at the most, by a search with no branch to guess.
size_t tick_below(const std::vector<double>& ticks, double size) {
    size_t first = 0;
    for (size_t cells = ticks.size() - 1; cells > 1; cells -= cells / 2)
        first += ticks[first + cells / 2] <= size ? cells / 2 : 0;
    return first;
}

}  // namespace

struct GridReader {
    /// What `Feature::value_at` gives.
    template <size_t axes>
    static Floats values_of(const Grid::Block& block, const int64_t* exact) {
        Integers stray_bits{};
        for (size_t axis = 0; axis < axes; ++axis)
            stray_bits |= static_cast<int32_t>(exact[axis]) & load<Integers>(block.zero_bits[axis].data());
        const Floats alignment = stray_bits == 0 ? floats(block.if_aligned) : floats(block.if_not);
        if (!block.has_waves) return alignment;

        Floats first = static_cast<float>(exact[0]) * floats(block.first_tiles[0]);
        Floats second = static_cast<float>(exact[0]) * floats(block.second_tiles[0]);
        for (size_t axis = 1; axis < axes; ++axis) {
            first += static_cast<float>(exact[axis]) * floats(block.first_tiles[axis]);
            second += static_cast<float>(exact[axis]) * floats(block.second_tiles[axis]);
        }
        const Floats tiles = ceiling(first) * (second > 1 ? ceiling(second) : 1);
        // Half a tile less, so that rounding cannot start a wave.
        const Floats nearly = (tiles - 0.5F) * floats(block.waves_per_tile);
        // No lane may divide by 0, since the host may trap that.
        const Floats idleness =
            5 - 5 * (tiles * floats(block.waves_per_tile) + 0.5F) / ceiling(nearly > 1 ? nearly : 1);
        const Integers shows =
            (tiles > floats(block.half_wave)) & (nearly < static_cast<float>(Feature::most_waves));
        return shows ? idleness : alignment;
    }

    template <size_t axes>
    static double trend_at(const std::vector<Term>& terms, const Location& at) {
        std::array<std::array<double, Term::highest_power + 1>, axes> powers;
        for (size_t axis = 0; axis < axes; ++axis)
            powers[axis] = {1, at[axis], at[axis] * at[axis], at[axis] * at[axis] * at[axis]};
        double sum = 0;
        for (const auto& term : terms) {
            double value = term.coefficient;
            for (size_t axis = 0; axis < axes; ++axis) value *= powers[axis][term.powers[axis]];
            sum += value;
        }
        return sum;
    }

    template <size_t axes>
    static Reading read(const Grid& grid, const int64_t* exact, const Location& inside) {
        const auto at = [&](size_t axis) { return axis < axes ? static_cast<float>(inside[axis]) : 1; };
        const Floats sizes{at(0), at(1), at(2), at(3), at(0), at(1), at(2), at(3)};
        const Integers bits = load<Integers>(&sizes) - std::bit_cast<int32_t>(1.0F);
        const Floats octaves = __builtin_convertvector(bits, Floats) * 0x1p-23F;
        const Floats unbounded = (octaves - floats(grid.axes_.origin)) * floats(grid.axes_.nodes_per_octave);
        const Floats position = unbounded > 0 ? unbounded : 0;
        const Floats last = floats(grid.axes_.last_cell);
        const Integers cell = __builtin_convertvector(position < last ? position : last, Integers);
        Integers offsets = cell * load<Integers>(grid.axes_.stride.data());
        const Floats past_cell = position - __builtin_convertvector(cell, Floats);
        auto shares = load<Grid::Lanes<float>>(&past_cell);
        for (size_t axis = 0; grid.has_ticks_ && axis < axes; ++axis) {
            const auto& ticks = grid.fine.ticks[axis];
            if (ticks.empty()) continue;
            const size_t below = tick_below(ticks, inside[axis]);
            offsets[axis] = static_cast<int32_t>(below) * grid.axes_.stride[axis];
            shares[axis] =
                static_cast<float>((inside[axis] - ticks[below]) / (ticks[below + 1] - ticks[below]));
        }
        const int16_t* fine = grid.smooth.data();
        const float* coarse = grid.fields.data();
        for (size_t axis = 0; axis < axes; ++axis) {
            fine += offsets[axis];
            coarse += offsets[most_sizes + axis];
        }

        const int32_t* strides = grid.axes_.stride.data();
        Floats fields{};
        Floats sums{};
        for (const auto& block : grid.blocks_) {
            fields = interpolate<axes>(coarse, strides + most_sizes, &shares[most_sizes]);
            sums += fields * values_of<axes>(block, exact);
            coarse += Grid::lanes;
        }
        const float correction =
            Grid::smooth_unit * interpolate<axes>(fine, strides, shares.data()) +
            (((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7])));
        return {trend_at<axes>(grid.trend, inside) * std::exp(correction), fields[Grid::lanes - 1]};
    }
};

ALSO_FOR_AVX2 [[gnu::flatten]] Reading Grid::read(std::span<const int64_t> exact,
                                                  const Location& inside) const {
    switch (exact.size()) {
        case 2: return GridReader::read<2>(*this, exact.data(), inside);
        case 3: return GridReader::read<3>(*this, exact.data(), inside);
        default: return GridReader::read<most_sizes>(*this, exact.data(), inside);
    }
}

}  // namespace perfcal
