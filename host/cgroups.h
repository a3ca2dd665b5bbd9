#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace perfcal {

// What this job's control groups, of either version, allow it. `root` stands for `/`.

/// In bytes.
int64_t cgroup_memory_left(const std::filesystem::path& root = "/");

/// A cap on processor time. A job that reaches it is stopped for the rest of a period, whatever it is timing.
class CpuQuota {
public:
    explicit CpuQuota(const std::filesystem::path& root = "/");

    /// Whether the job has been stopped since the last call. It costs nothing if there is no cap.
    bool was_exceeded();

private:
    std::vector<std::filesystem::path> statistics_;  ///< of the groups that have a cap
    int64_t stops_ = 0;
};

}  // namespace perfcal
