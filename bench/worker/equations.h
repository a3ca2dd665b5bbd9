#pragma once

#include <functional>
#include <vector>

#include "core/call.h"

namespace perfcal {

/// A column-major matrix of real numbers or integers, or its transpose. Only the elements whose row less
/// their column is from `least` to `most` count.
struct Band {
    ElementType type = ElementType::f64;
    int64_t rows = 0;
    int64_t columns = 0;
    int64_t least = 0;
    int64_t most = 0;
    bool is_transposed = false;

    size_t product_length() const { return static_cast<size_t>(is_transposed ? columns : rows); }
};

/// In double precision, on all cores.
std::vector<double> multiply_on_host(const std::byte* matrix, const Band& band, const std::vector<double>& x);

/// Gives a band of the factor's buffer times a vector.
using Multiply = std::function<std::vector<double>(const Factor&, const Band&, const std::vector<double>&)>;

/// The largest difference between the equation's two sides, once both are applied to one random vector
/// (Freivalds' method). That takes a pass over each matrix, where their product would take one for each
/// column.
double residual_of(const Equation& equation, const std::vector<Argument>& arguments, uint64_t seed,
                   const Multiply& multiply);

}  // namespace perfcal
