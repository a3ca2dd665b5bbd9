#pragma once

#include <optional>

#include "core/records.h"
#include "host/fingerprint.h"

namespace perfcal {

/// Reads what this process's environment would choose for a series, with no driver or library loaded. A
/// series belongs to the environments that give the same answer as the one that measured it.
class EnvironmentReader {
public:
    /// Only what bears on the series: each of its libraries that the loader would now find another file for,
    /// the variables that those libraries read, its compiler and search paths, and the registered drivers.
    Properties of(const SeriesRecord& record);

    FingerprintCache fingerprints;

private:
    /// The fingerprint of what would be loaded in place of that library; empty if it is the same, or unknown.
    std::string substitute_for(const std::filesystem::path& library, const std::string& print,
                               const std::string& run_path);
    const std::vector<std::string>& system_copies(const std::string& name);
    std::string preloaded();

    std::optional<std::string> loader_cache_;
    std::map<std::string, std::vector<std::string>> system_copies_;
};

}  // namespace perfcal
