#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace perfcal {

// What a source's text says that it includes, whatever its conditions. The options are normalised.

struct Includes {
    /// The source, and the user's own headers: those beside it, or in the options' files and folders.
    std::vector<std::filesystem::path> files;
    std::set<std::filesystem::path> shadowing_paths;  ///< where a new file would be included in place of one
};
Includes scan_includes(const std::filesystem::path& source, const std::vector<std::string>& options);

/// Those files for a driver's compiler, which cannot be asked what it read. Where a macro names a
/// header, every header in those folders counts.
std::vector<std::filesystem::path> with_possible_includes(const std::filesystem::path& source,
                                                          std::vector<std::string> options);

}  // namespace perfcal
