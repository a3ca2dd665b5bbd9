#include "host/cgroups.h"

#include <algorithm>
#include <fstream>
#include <utility>

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// From the job's own group up to the root: Slurm sets limits on the job, not on the step.
std::vector<fs::path> groups_of(const fs::path& root, const std::string& controller) {
    std::vector<fs::path> folders;
    std::ifstream lines(root / "proc/self/cgroup");
    for (std::string line; std::getline(lines, line);) {
        const size_t first = line.find(':') + 1;
        const size_t second = line.find(':', first);
        const std::string controllers = line.substr(first, second - first);
        if (!controllers.empty() &&
            (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
            continue;
        const fs::path mount = root / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
        for (fs::path group = fs::path(line.substr(second + 1)).relative_path();;
             group = group.parent_path()) {
            folders.push_back(mount / group);
            if (group.empty()) break;
        }
    }
    return folders;
}

/// The number that one of a group's files starts with; INT64_MAX for "max", -1, or no such file.
int64_t limit_in(const fs::path& group, std::initializer_list<const char*> files) {
    for (const char* file : files) {
        int64_t limit = 0;
        if (std::ifstream(group / file) >> limit && limit >= 0) return limit;
    }
    return INT64_MAX;
}

/// Of a file of keys and numbers.
int64_t sum_in(const fs::path& statistics, bool (*counts)(const std::string& key)) {
    std::ifstream file(statistics);
    int64_t sum = 0;
    std::string key;
    for (int64_t value = 0; file >> key >> value;) sum += counts(key) ? value : 0;
    return sum;
}

}  // namespace

int64_t cgroup_memory_left(const fs::path& root) {
    int64_t tightest = INT64_MAX;
    for (const auto& group : groups_of(root, "memory")) {
        const int64_t limit = limit_in(group, {"memory.max", "memory.limit_in_bytes"});
        if (limit == INT64_MAX) continue;
        // Cached files would make way, and what programs have allocated would not.
        const int64_t used = sum_in(group / "memory.stat", [](const std::string& key) {
            return key == "anon" || key == "total_rss";
        });
        tightest = std::clamp<int64_t>(limit - used, 0, tightest);
    }
    return tightest;
}

CpuQuota::CpuQuota(const fs::path& root) {
    for (const auto& group : groups_of(root, "cpu")) {
        if (limit_in(group, {"cpu.max", "cpu.cfs_quota_us"}) != INT64_MAX)
            statistics_.push_back(group / "cpu.stat");
    }
    was_exceeded();
}

bool CpuQuota::was_exceeded() {
    // The time is added as the job goes on again; the count of periods only when each has ended.
    int64_t stops = 0;
    for (const auto& path : statistics_)
        stops += sum_in(path, [](const std::string& key) { return key.starts_with("throttled_"); });
    return std::exchange(stops_, stops) != stops;
}

}  // namespace perfcal
