#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/codelet_info.h"
#include "core/device_info.h"
#include "core/element_type.h"
#include "core/equation.h"
#include "core/expression.h"

namespace perfcal {

/// What compiles a program's sources. All but a device's `driver` make a shared library.
enum class Toolchain { host, nvcc, driver };
constexpr auto names(Toolchain /*tag*/) {
    return std::array{"host", "nvcc", "driver"};
}

/// Sources that are compiled together, or a shared library. Paths are absolute.
struct Program {
    std::vector<std::string> sources;
    std::string library;  ///< as the manifest names it, or as it was made from the sources
    Toolchain toolchain = Toolchain::host;
    std::vector<std::string> options;  ///< compiler arguments, normalised
    std::vector<std::string> entries;  ///< the functions that are called in it

    /// Of a Python function: the command that starts its worker, and whether another of those can compile a
    /// configuration for it.
    std::vector<std::string> interpreter;
    bool compiles_ahead = false;

    bool is_python() const { return !interpreter.empty(); }
    bool is_prebuilt() const { return sources.empty(); }
    bool has_host_code() const { return toolchain != Toolchain::driver; }

    auto operator<=>(const Program&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 errs
};

/// A compiler definition whose value depends on the sizes or tunables.
struct Definition {
    std::string name;
    Expression value;
};

/// Among a codelet's parameters.
using Places = std::vector<size_t>;

/// A reference, an init function or a check.
struct HostFunction {
    Program program;
    std::string entry;
    Places arguments;
    std::vector<Definition> definitions;
};

/// An element passes if |actual - expected| <= atol + rtol * |expected|. What is absent has its default.
struct Tolerance {
    std::optional<Expression> rtol;
    std::optional<Expression> atol;
};

/// Where a buffer's elements start in a file.
struct DataFile {
    std::string path;
    size_t offset = 0;
};

/// What a fetch beyond a texture's edge gives.
enum class Addressing { clamp, border, wrap, mirror };
constexpr auto names(Addressing /*tag*/) {
    return std::array{"clamp", "border", "wrap", "mirror"};
}

/// How a buffer is fetched as a CUDA texture or an OpenCL image.
struct TextureFormat {
    size_t channels = 1;
    bool is_filtered = false;
    Addressing addressing = Addressing::clamp;
    bool is_normalized = false;  ///< coordinates run from 0 to 1
    bool is_unorm = false;       ///< integers are fetched as shares of their greatest value
};

/// A number in a struct, an array or a complex value.
struct Member {
    std::string name;
    ElementType type;
    Expression value;
};

struct Parameter {
    std::string name;
    ElementType type;
    Access access;
    Expression amount;  ///< a number's value or a buffer's element count
    Tolerance tolerance;
    std::vector<Expression> range;       ///< the least and greatest starting value, or nothing
    std::optional<Expression> rows;      ///< of a buffer that is a column-major matrix
    std::optional<Expression> diagonal;  ///< added to that of an input matrix
    std::vector<Member> members;         ///< if there are any, its type is `u8` and its amount their bytes
    std::string symbol;
    std::optional<TextureFormat> texture;
    std::vector<Expression> texture_extents;  ///< all but the last, which follows from the count
    std::optional<DataFile> file;
    std::optional<DataFile> expected_file;
    std::optional<double> expected_value;
};

struct Tunable {
    std::string name;
    std::vector<std::string> values;  ///< the first is the default
};

/// Its counter goes from `from` to `to`, both included.
struct CountedLoop {
    std::optional<size_t> counter;  ///< its place among the variables
    Expression from;
    Expression to;
    Expression step;
    Places swapped;  ///< two buffers that change names after each turn, or none
};

/// The flag is cleared before each turn, and the loop ends when a turn leaves it so.
struct FlagLoop {
    size_t flag = 0;
    Expression most_passes;
};

/// One launch, or a loop around other steps.
struct Step {
    std::string entry;
    Places arguments;
    std::vector<Expression> groups;  ///< none for a host function
    std::vector<Expression> group_size;
    bool is_cooperative = false;

    std::optional<CountedLoop> counted;
    std::optional<FlagLoop> flagged;
    std::vector<Step> body;
};

struct Variant {
    std::string name;
    std::string backend;
    Program program;
    std::string declared_at;  ///< "file:line"
    std::vector<Definition> definitions;
    std::vector<Tunable> tunables;
    std::vector<Expression> require;  ///< over the sizes, then its own tunables
    std::vector<Step> steps;
    std::optional<Step> setup;
    std::optional<Step> teardown;
    Places taken;           ///< the parameters that any of those use
    double capability = 0;  ///< the least compute capability that it needs

    bool suits(const DeviceIdentity& device) const {
        return capability_of(device) == 0 || capability_of(device) >= capability;
    }
};

/// Stands in for the reference where that is too slow. Its residual must be within `tolerance`.
struct CheapCheck {
    Expression tolerance;
    std::optional<HostFunction>
        function;  ///< either this returns the residual, or it is that of the equations
    std::vector<Equation> equations;
};

/// A tunable of any variant, or a loop's counter.
struct Variable {
    std::string name;
    double usual = 0;  ///< for a variant that does not have it: a tunable's first default
    bool is_counter = false;
};

/// A parsed manifest. Its expressions see the sizes, then the variables.
struct Codelet {
    CodeletInfo info;
    std::filesystem::path manifest;
    std::vector<std::filesystem::path>
        files;  ///< those that all variants depend on; `info.source_hash` is theirs
    std::vector<Variable> variables;
    std::vector<Parameter> parameters;
    std::optional<HostFunction> reference;
    std::optional<Variant> reference_variant;  ///< in its place, one that is more than a single host function
    std::optional<HostFunction> init;
    std::optional<CheapCheck> check;
    std::vector<Variant> variants;
};

}  // namespace perfcal
