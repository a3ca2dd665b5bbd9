#pragma once

#include "models/table/curves.h"
#include "models/table/feature.h"
#include "models/table/terms.h"

namespace perfcal {

/// Nodes that fill a box. The first size varies fastest.
struct Lattice {
    /// For each axis, the ascending sizes that its nodes lie at; none where they are even on a log scale.
    using Ticks = std::array<std::vector<double>, most_sizes>;

    /// At most about `nodes` of them, and even ones no nearer to each other than `finest_octaves`. An axis
    /// with ticks has two at least.
    static Lattice covering(const Box& box, double nodes, double finest_octaves, Ticks ticks = {});

    size_t node_count() const;
    std::vector<Location> nodes() const;

    std::array<uint32_t, most_sizes> counts{1, 1, 1, 1};
    Location origin{};  ///< in octaves
    Location nodes_per_octave{};
    Ticks ticks;
};

/// Time against several sizes: a polynomial, times the exponential of a correction. The correction is a
/// smooth part on a fine lattice, plus features whose coefficients are on a coarse one.
class Grid {
public:
    /// A reading works on this many features at once.
    static constexpr size_t lanes = 8;
    static constexpr size_t most_features = 3 * lanes - 1;

    /// The log time that 1 in `smooth` stands for.
    static constexpr float smooth_unit = 0x1p-12F;

    /// One for each feature, then zeros, and last the width.
    size_t fields_per_node() const { return (features.size() / lanes + 1) * lanes; }

    bool is_sound() const;

    /// Needed before the first reading.
    void prepare();

    /// At `inside`, with the features of `exact`.
    Reading read(std::span<const int64_t> exact, const Location& inside) const;

    std::vector<Term> trend;
    Lattice fine;
    std::vector<int16_t> smooth;
    std::vector<Feature> features;
    Lattice coarse;
    std::vector<float> fields;  ///< for each coarse node

private:
    friend struct GridReader;

    template <class T>
    using Lanes = std::array<T, lanes>;

    /// The fine lattice's axes, then the coarse one's.
    struct Axes {
        Lanes<float> origin{};
        Lanes<float> nodes_per_octave{};
        Lanes<float> last_cell{};
        Lanes<int32_t> stride{};  ///< 0 where there is one node
    };

    /// Eight features, each written as both kinds, of which one is always 0.
    struct Block {
        std::array<Lanes<float>, most_sizes> first_tiles{};  ///< for each unit of each size
        std::array<Lanes<float>, most_sizes> second_tiles{};
        Lanes<float> waves_per_tile{};
        Lanes<float> half_wave{};                            ///< in tiles
        std::array<Lanes<int32_t>, most_sizes> zero_bits{};  ///< of each size, for it to be aligned
        Lanes<float> if_aligned{};
        Lanes<float> if_not{};
        bool has_waves = false;
    };

    Axes axes_;
    bool has_ticks_ = false;
    std::vector<Block> blocks_;
};

}  // namespace perfcal
