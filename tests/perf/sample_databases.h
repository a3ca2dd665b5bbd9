#pragma once

#include <filesystem>

namespace perfcal::perf {

/// Databases in a temporary folder, as if eight GPUs had each given the recorded times.
struct SampleDatabases {
    /// `data` has `train/` and `test/`, with triad_f64, dgemm_mnk, h2d_pinned and d2h_pinned.
    explicit SampleDatabases(const std::filesystem::path& data);
    ~SampleDatabases();

    std::filesystem::path folder;
    std::filesystem::path eight_devices;
    std::filesystem::path thousand_models;  ///< copies of those two kernels, one in ten of them the GEMM
};

}  // namespace perfcal::perf
