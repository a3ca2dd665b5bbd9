#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/codelet.h"

namespace perfcal {

/// A parameter at one size.
struct Argument {
    std::string name;
    ElementType type = ElementType::f32;
    Access access = Access::value;
    double value = 0;  ///< of a scalar
    size_t count = 0;  ///< of a buffer
    double rtol = 0;
    double atol = 0;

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

/// Each tunable's name and value.
using Configuration = std::map<std::string, std::string>;

Configuration default_configuration(const Variant& variant);

/// The variant's function, with the configuration as compiler definitions.
Function configured_function(const Variant& variant, const Configuration& configuration);

/// Throws `Error` with the reason if the variant cannot be called at these sizes.
Call resolve_call(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                  const Sizes& sizes);

}  // namespace perfcal
