#pragma once

#include <filesystem>

#include "core/compiler_options.h"
#include "core/device_info.h"

namespace perfcal {

/// All of this process's, by name.
Properties environment_variables();

/// The absolute path of the file that `execvp` would run by that name; empty if there is none.
std::filesystem::path find_program(const std::string& name);

/// The variable that chooses a language's compiler, and the program that is run where it is not set.
struct CompilerNames {
    const char* variable;
    const char* usual;
};

/// Of any language but OpenCL, which only a driver compiles.
CompilerNames compiler_names(Language language);

}  // namespace perfcal
