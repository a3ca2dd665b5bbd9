#pragma once

#include "models/table/curves.h"
#include "models/table/feature.h"
#include "models/table/terms.h"

namespace perfcal {

/// Nodes that fill a box evenly on log axes. The first size varies fastest.
struct Lattice {
    /// At most about `nodes` of them, and no nearer to each other than `finest_octaves`.
    static Lattice covering(const Box& box, double nodes, double finest_octaves);

    size_t node_count() const;
    std::vector<Location> nodes() const;

    struct Corners {
        size_t count = 1;
        std::array<uint32_t, 1 << most_sizes> nodes;
        std::array<float, 1 << most_sizes> weights;
    };

    /// The nodes around a place in the box, with their weights in a linear interpolation.
    Corners around(const Location& inside) const;

    std::array<uint32_t, most_sizes> counts{1, 1, 1, 1};
    Location origin{};  ///< in octaves
    Location nodes_per_octave{};
};

/// Time against several sizes: a polynomial, times the exponential of a correction. The correction is a
/// smooth part on a fine lattice, plus features whose coefficients are on a coarse one.
struct Grid {
    static constexpr size_t most_features = 23;

    /// At `inside`, with the features of `exact`.
    Reading read(const Location& exact, const Location& inside) const;

    bool is_sound() const;

    std::vector<Term> trend;
    Lattice fine;
    std::vector<float> smooth;
    std::vector<Feature> features;
    Lattice coarse;
    std::vector<float> fields;  ///< for each coarse node: each feature's coefficient, then the width
};

}  // namespace perfcal
