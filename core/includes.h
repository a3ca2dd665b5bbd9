#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace perfcal {

/// The source, and what it includes from beside itself or from the `-I` folders in `options`.
std::vector<std::filesystem::path> with_local_includes(const std::filesystem::path& source,
                                                       const std::vector<std::string>& options);

/// Whether the file has an `#include` whose name comes from a macro, which `with_local_includes` cannot
/// follow.
bool includes_by_macro(const std::filesystem::path& file);

}  // namespace perfcal
