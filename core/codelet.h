#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/codelet_info.h"
#include "core/element_type.h"
#include "core/equation.h"
#include "core/expression.h"

namespace perfcal {

/// An entry point in a source file or a shared library.
struct Function {
    std::string path;  ///< absolute
    bool is_library = false;
    std::string entry;
    std::vector<std::string> options;  ///< compiler arguments, normalised

    auto operator<=>(const Function&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 errs
};

/// An element passes if |actual - expected| <= atol + rtol * |expected|. What is absent has its default.
struct Tolerance {
    std::optional<Expression> rtol;
    std::optional<Expression> atol;
};

struct Parameter {
    std::string name;
    ElementType type;
    Access access;
    Expression amount;  ///< a scalar's value or a buffer's element count
    Tolerance tolerance;
    std::vector<Expression> range;       ///< an input's least and greatest value, or nothing
    std::optional<Expression> rows;      ///< of a buffer that is a column-major matrix
    std::optional<Expression> diagonal;  ///< added to that of an input matrix
};

struct Tunable {
    std::string name;
    std::vector<std::string> values;  ///< the first is the default
};

/// Its expressions see the codelet's sizes, then the tunables.
struct Variant {
    std::string name;
    std::string backend;
    Function function;
    std::string declared_at;  ///< "file:line"
    std::vector<Tunable> tunables;
    std::vector<Expression> require;
    std::vector<Expression> groups;
    std::vector<Expression> group_size;
};

/// Stands in for the reference where that is too slow. Its residual must be within `tolerance`.
struct CheapCheck {
    Expression tolerance;
    std::optional<Function> function;  ///< either this returns the residual, or it is that of the equations
    std::vector<Equation> equations;
};

/// A parsed manifest.
struct Codelet {
    CodeletInfo info;
    std::filesystem::path manifest;
    std::vector<std::filesystem::path>
        files;  ///< those that all variants depend on; `info.source_hash` is theirs
    std::vector<Parameter> parameters;
    Function reference;
    std::optional<Function> init;
    std::optional<CheapCheck> check;
    std::vector<Variant> variants;
};

}  // namespace perfcal
