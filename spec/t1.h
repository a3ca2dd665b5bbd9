#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace perfcal {

/// A tuning problem in the T1 format, which Kernel Tuner and KTT share.
struct T1Problem {
    std::string manifest;  ///< the text of one that says the same; its paths are absolute
    std::optional<double> seconds;
    std::optional<size_t> evaluations;
};

/// By its ending.
bool is_t1_file(const std::filesystem::path& path);

/// Throws `Error` with the file, line and fix.
T1Problem read_t1(const std::filesystem::path& path);

}  // namespace perfcal
