#pragma once

#include <filesystem>
#include <optional>

#include "core/codelet.h"

namespace perfcal {

// A package may hold the built-ins' host code compiled, for a node that has no compiler.

/// What `-march` calls the instruction sets that it is compiled for, the widest first.
std::vector<std::string> prebuilt_instruction_sets();

/// Where a program's library lies, if it has one. The name goes by its code, wherever the package is.
std::filesystem::path prebuilt_path(const Program& program, const std::string& instruction_set);

/// That of the widest set that this processor has.
std::optional<std::filesystem::path> find_prebuilt(const Program& program);

}  // namespace perfcal
