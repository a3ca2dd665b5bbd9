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

/// Tells one version of a file from another by its whole content, so that a rollback restores it. Empty if
/// the file cannot be read. A large file is read once, and then known from the code cache until it is written
/// to.
std::string fingerprint(const std::filesystem::path& file);

/// Use these to compare stored fingerprints: format 1 kept only the start of a large library's.
bool is_same_print(std::string_view a, std::string_view b);
bool have_same_contents(const Fingerprints& a, const Fingerprints& b);  ///< wherever they lie

/// Absolute and without `..`. Links stay where they can, since they may be pointed elsewhere.
std::filesystem::path tidy_path(const std::filesystem::path& file);

}  // namespace perfcal
