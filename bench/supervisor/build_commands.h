#pragma once

#include <deque>

#include "bench/supervisor/library_cache.h"
#include "core/codelet.h"
#include "core/compiler_options.h"

namespace perfcal {

using BuildCommand = std::vector<std::string>;

/// As in make, the variable that names it may hold several words.
BuildCommand compiler_for(Language language);

/// That which compiles the source of this program: C, C++, Fortran, or CUDA for nvcc.
Language language_in(const Program& program, const std::filesystem::path& source);

/// The compiler with perfcal's own options.
BuildCommand compile_command(Language language, LibraryCache& cache);

/// One for each source, and the link. It writes what they need beside the library.
std::deque<BuildCommand> build_commands(const Program& program, const std::filesystem::path& library,
                                        LibraryCache& cache);

}  // namespace perfcal
