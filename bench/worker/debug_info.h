#pragma once

#include "bench/worker/prototype.h"

namespace perfcal {

// What a library's debugging information says of its functions. Each gives nothing if that has no such entry.

struct Prototype {
    DeclaredTypes parameters;
    DeclaredType result;
    Places strings;      ///< Fortran passes the length of each of these parameters after all the others
    std::string symbol;  ///< of a Fortran procedure
};

/// Of the function that a variable points to; nothing too if it takes any number of arguments.
std::optional<Prototype> prototype_behind(const std::string& library, const std::string& pointer);

/// A procedure may be in a module. It is not said which scalars go by reference.
std::optional<Prototype> fortran_prototype(const std::string& library, const std::string& name);

}  // namespace perfcal
