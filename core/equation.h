#pragma once

#include <string>
#include <vector>

#include "core/names.h"

namespace perfcal {

/// Which elements of a matrix count; the others are zero. `symmetric` is the lower triangle and its mirror.
enum class MatrixPart { whole, lower, upper, strictly_lower, strictly_upper, symmetric };
constexpr auto names(MatrixPart /*tag*/) {
    return std::array{"whole", "lower", "upper", "strictly_lower", "strictly_upper", "symmetric"};
}

/// A scalar argument, or a buffer as a column-major matrix.
struct Factor {
    size_t argument = 0;  ///< its place
    MatrixPart part = MatrixPart::whole;
    bool is_old = false;  ///< as it was before the kernel ran
    bool is_transposed = false;

    bool operator==(const Factor&) const = default;
};

struct Product {
    double sign = 1;
    std::vector<Factor> factors;
};

/// What a kernel's matrices must satisfy once it has run, such as "c + a*b' = old(c)".
struct Equation {
    std::string text;
    std::vector<Product> products;  ///< their sum is zero
};

/// Throws `Error` with the fix.
Equation parse_equation(const std::string& text, const std::vector<std::string>& argument_names);

}  // namespace perfcal
