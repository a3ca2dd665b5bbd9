#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "core/codelet.h"

namespace perfcal {

// What the text of a program's sources says that they include, whatever its conditions.

struct Includes {
    /// The sources, and the user's own headers: those beside them, or in the options' files and folders.
    std::vector<std::filesystem::path> files;
    std::set<std::filesystem::path> shadowing_paths;  ///< where a new file would be included in place of one
};
Includes scan_includes(const Program& program);

/// Those files for a driver's compiler, which cannot be asked what it read. Where a macro names a
/// header, every header in those folders counts.
std::vector<std::filesystem::path> with_possible_includes(Program program);

}  // namespace perfcal
