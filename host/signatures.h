#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/codelet_info.h"

namespace perfcal {

// What a source's text says of the functions that it defines. No compiler is asked, so this may miss some.

struct SourceParameter {
    std::string name;
    std::string type;               ///< as C would spell it, with the source's own typedefs resolved
    Access access = Access::value;  ///< by its declaration, or else by how the function uses it
    std::string count;              ///< of an array whose declaration gives it, over the other parameters
    bool is_reference = false;      ///< a Fortran scalar without `value`
    std::vector<SourceParameter> members;  ///< of a struct, or of the one that it points to
};

struct SourceFunction {
    std::string name;
    bool is_kernel = false;
    bool is_template = false;
    bool is_static = false;
    bool has_dynamic_shared_memory = false;
    size_t dimensions = 1;  ///< of the indexes that a kernel reads
    std::vector<SourceParameter> parameters;
    std::vector<SourceParameter> symbols;  ///< the `__constant__` variables that it names
};

/// Of C, C++, CUDA or OpenCL. Macros are not expanded.
std::vector<SourceFunction> c_functions_in(const std::string& text);

std::vector<SourceFunction> fortran_functions_in(const std::filesystem::path& source);

/// The function that a manifest's `entry` means, if the source is seen to define it.
std::optional<SourceFunction> find_function(const std::filesystem::path& source, const std::string& entry);

}  // namespace perfcal
