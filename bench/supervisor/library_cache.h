#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/fingerprint.h"

namespace perfcal {

/// Keeps compiled host code in the code cache, beside the fingerprint of every file that the compiler read.
class LibraryCache {
public:
    /// A key's start: the compiler, this processor and the environment. Empty if the options may bring in
    /// files that the compiler does not list.
    std::string key_of(const std::vector<std::string>& compiler, const std::vector<std::string>& options);

    /// Writes the library, if there is one whose files are unchanged, and gives those.
    std::optional<Fingerprints> restore(const std::string& key, const std::filesystem::path& library);

    /// Keeps the library if it has a key, and gives the files that went into it, but for perfcal's own.
    Fingerprints store(const std::string& key, const std::filesystem::path& library);

    /// For the files that a library is made from. There `store` looks for the compilers' lists, `*.d`.
    static std::filesystem::path work_folder(std::filesystem::path library) {
        return library.replace_extension();
    }

    /// The linker's option that has it list what it read, where `store` looks for that.
    static std::string linker_listing(const std::filesystem::path& library);

    /// GNU's linker takes that option from version 2.35, and RHEL 8 has 2.30.
    bool can_linker_list(const std::vector<std::string>& compiler);

    /// What the compiler says of itself and of this processor; empty if it cannot be asked.
    const std::string& description_of(const std::vector<std::string>& compiler);

private:
    std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
    FingerprintCache fingerprints_;
    std::map<std::string, std::string> compilers_;
    std::map<std::vector<std::string>, bool> listing_linkers_;
};

}  // namespace perfcal
