#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/codelet.h"
#include "core/tuning.h"

namespace perfcal {

/// How far into its type an integer input reaches.
struct IntegerWidth {
    int bits = 0;  ///< 0 stands for the values from 0 to 99
    bool is_signed = false;
};

/// A parameter at one size.
struct Argument {
    std::string name;
    ElementType type = ElementType::f32;
    Access access = Access::value;
    double value = 0;  ///< of a scalar
    size_t count = 0;  ///< of a buffer
    double rtol = 0;
    double atol = 0;
    bool follows_scale = false;  ///< the tolerance also has a part that goes by the expected outputs
    std::optional<std::pair<double, double>> range;  ///< of an input's values, if the manifest gives one
    IntegerWidth width;
    size_t rows = 1;     ///< a buffer is one column unless the manifest says otherwise
    float diagonal = 0;  ///< added to each element of an input's diagonal

    size_t columns() const { return count / rows; }
    bool is_buffer() const { return access != Access::value; }
    size_t bytes() const { return count * size_of(type); }
};

/// A variant at one size, with every expression evaluated.
struct Call {
    std::vector<Argument> arguments;
    std::vector<size_t> groups;
    std::vector<size_t> group_size;
    double check_tolerance = 0;
};

/// The default `rtol` of a real type.
constexpr double default_rtol(ElementType type) {
    return type == ElementType::f64 ? 1e-12 : 1e-5;
}

Configuration default_configuration(const Variant& variant);

/// The variant's function, with the configuration as compiler definitions.
Function configured_function(const Variant& variant, const Configuration& configuration);

/// The first of the variant's requirements that these break; null if they meet all.
const Expression* unmet_requirement(const Variant& variant, const Configuration& configuration,
                                    const Sizes& sizes);

/// Throws `Error` with the reason if the variant cannot be called at these sizes.
Call resolve_call(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                  const Sizes& sizes);

/// The length of the vectors that the equation's products can be applied to. Throws `Error` if its matrices
/// do not fit together.
size_t columns_of(const Equation& equation, const std::vector<Argument>& arguments);

/// The reference, and the init function and the check if it has them.
std::vector<Function> checking_functions(const Codelet& codelet);

}  // namespace perfcal
