#pragma once

#include "core/call.h"
#include "core/declared_type.h"

namespace perfcal {

using DeclaredTypes = std::vector<DeclaredType>;

/// An argument as one launch passes it.
struct Passed {
    size_t place = 0;
    const Argument* argument = nullptr;
    std::vector<std::byte> value;  ///< of a number or a struct
};

/// Only OpenCL has parameters for local memory.
std::vector<Passed> passed_by(const EntryCall& launch, const Call& call, bool has_local_parameters = false);

/// Throws `Fault`, with the function, the argument and both types, unless each argument fits its parameter.
/// `more` parameters follow those.
void require_fit(const std::string& entry, std::span<const DeclaredType> parameters,
                 std::span<const Passed> arguments, size_t more = 0);

/// The same for a parameter whose size a driver has found to be another; 0 if it does not say which.
[[noreturn]] void fail_for_size(const std::string& entry, size_t place, DeclaredType parameter, size_t bytes,
                                const Argument& argument);

}  // namespace perfcal
