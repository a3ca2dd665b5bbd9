#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace perfcal {

enum class Language { c, cpp, fortran, cuda, opencl };

/// By its ending; nothing if that is no source's.
std::optional<Language> language_of(const std::filesystem::path& source);

/// The options in one spelling: one to a string, each joined to its value, with paths absolute. As typed,
/// they may be "-O2 -g", "-I", "inc" or "--include-path=inc", with paths relative to `folder`.
std::vector<std::string> normalised_options(const std::vector<std::string>& typed,
                                            const std::filesystem::path& folder);

/// An option that names a file or a folder.
struct PathOption {
    enum class Kind { include_folder, library_folder, forced_include, other_file };

    Kind kind;
    std::string flag;  ///< empty for a file to link
    std::filesystem::path path;
};

/// Of a normalised option; nothing if it has no absolute path.
std::optional<PathOption> path_option(const std::string& option);

/// The paths of those of that kind.
std::vector<std::filesystem::path> paths_in(const std::vector<std::string>& options, PathOption::Kind kind);

}  // namespace perfcal
