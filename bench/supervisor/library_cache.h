#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/fingerprint.h"

namespace perfcal {

/// Keeps compiled host code in the code cache, beside the fingerprint of every file that the compiler read.
class LibraryCache {
public:
    /// A key's start: the compiler, this processor and the environment. Empty if the options may bring in
    /// files that the compiler does not list.
    std::string key_of(const std::vector<std::string>& compiler, const std::vector<std::string>& options);

    /// Writes the library, if there is one whose files are unchanged.
    bool restore(const std::string& key, const std::filesystem::path& library);

    /// `dependencies` is what `-MD` wrote. Files beside it are perfcal's own, and do not count.
    void store(const std::string& key, const std::filesystem::path& library,
               const std::filesystem::path& dependencies);

private:
    const std::string& print_of(const std::string& path);

    std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
    Fingerprints prints_;
    std::map<std::string, std::string> compilers_;  ///< what each says of itself and of this processor
};

}  // namespace perfcal
