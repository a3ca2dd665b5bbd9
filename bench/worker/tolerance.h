#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/element_type.h"

namespace perfcal {

// The default tolerance of real outputs. It goes by their scale, and by how long a sum each may be.

/// Near 0, a narrow real has steps that are large beside its value. For any other type, 0.
double underflow_error(ElementType type);

/// Of a sample of the elements that are finite and not zero; 0 if there is none.
struct Magnitudes {
    double typical = 0;  ///< the median
    double small = 0;    ///< one in fifty is below it
};
Magnitudes magnitudes_of(ElementType type, std::span<const std::byte> data);

/// What is known of how an output came about.
struct Summation {
    ElementType type = ElementType::f32;
    double input_count = 1;  ///< elements, in all the inputs
    double output_count = 1;
    double growth = 1;  ///< the output's typical magnitude over the inputs'

    /// What rounding may change, as a share of the output's typical magnitude.
    double rounding() const;

    /// By what share the inputs would have to be off, to explain that rounding where terms cancel.
    double input_error() const;

private:
    double terms() const;
    double epsilon() const;
    double least_rounding() const;
};

/// Moves each real by a random share of itself, up to `share`. Short values, such as whole numbers, are exact
/// and stay.
void perturb(ElementType type, std::span<std::byte> data, double share, uint64_t seed);

/// Raises each of `largest` to the distance between the two buffers' reals there.
void note_distances(ElementType type, const std::byte* one, const std::byte* other,
                    std::vector<double>& largest);

/// A slack for each expected real: none if it hardly moves with the inputs, and so is no mere rounding noise;
/// else without limit.
std::vector<double> exempting_noise(ElementType type, const std::byte* expected,
                                    const std::vector<double>& sensitivity);

}  // namespace perfcal
