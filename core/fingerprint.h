#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace perfcal {

/// Paths, each with the fingerprint that its file had.
using Fingerprints = std::map<std::string, std::string>;

/// 16 hexadecimal digits.
std::string hash_text(std::string_view text);

/// A hash of the files' fingerprints, in order.
std::string hash_files(const std::vector<std::filesystem::path>& files);

/// Tells one version of a file from another by its content, so that a rollback restores it. Empty if the
/// file cannot be read. Quick for huge libraries too.
std::string fingerprint(const std::filesystem::path& file);

/// Absolute and without `..`. The file's own name stays, even if it is a link that may be pointed elsewhere.
std::filesystem::path tidy_path(const std::filesystem::path& file);

}  // namespace perfcal
