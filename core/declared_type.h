#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/element_type.h"

namespace perfcal {

/// What a function's source says of one of its parameters.
struct DeclaredType {
    /// A `record` is a struct, a vector or a complex number. An `unknown` one is passed by value.
    enum class Kind { unknown, number, record, pointer, local_pointer, image, sampler, other };

    Kind kind = Kind::unknown;
    std::string spelling;

    /// A number's type; or that of all the numbers in a record, or behind a pointer.
    std::optional<ElementType> element;

    bool is_to_record = false;                            ///< a pointer
    bool is_reference = false;                            ///< the address of a number or a record is passed
    size_t bytes = 0;                                     ///< of a record, if known
    std::vector<std::pair<size_t, ElementType>> members;  ///< their offsets and types, if known
};

/// The name without qualifiers and stars: "unsigned int" for "const unsigned int *restrict".
std::string base_name_of(const std::string& spelling);

/// From a type as C, C++, CUDA or OpenCL spells it.
DeclaredType declared_type(const std::string& spelling);

}  // namespace perfcal
