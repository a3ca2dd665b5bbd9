#pragma once

#include "core/device_info.h"

namespace perfcal {

/// A hash of the files' fingerprints, in order.
std::string hash_files(const std::vector<std::filesystem::path>& files);

/// Tells one version of a file from another by its whole content, so that a rollback restores it. Empty if
/// the file cannot be read. A large file is read once, and then known from the code cache until it is written
/// to.
std::string fingerprint(const std::filesystem::path& file);

/// Absolute and without `..`. Links stay where they can, since they may be pointed elsewhere.
std::filesystem::path tidy_path(const std::filesystem::path& file);

/// Reads each file once.
class FingerprintCache {
public:
    const std::string& of(const std::string& path) {
        return known_.contains(path) ? known_.at(path) : known_[path] = fingerprint(path);
    }

private:
    Fingerprints known_;
};

}  // namespace perfcal
