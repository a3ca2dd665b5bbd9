#include "sched/staleness.h"

#include <fmt/core.h>

#include "core/machine.h"

namespace perfcal {

Staleness::Staleness() : host_(host_name()), os_kernel_(os_kernel()) {}

const std::string& Staleness::current(const std::string& path) {
    const auto [entry, is_new] = current_->try_emplace(path);
    if (is_new) entry->second = fingerprint(path);
    return entry->second;
}

std::string Staleness::reason(const SeriesResults& series) {
    if (!is_from_this_host(series)) return "";
    const SeriesRecord& record = series.record;
    if (const auto kernel = record.device.software.find("os_kernel");
        kernel != record.device.software.end() && kernel->second != os_kernel_) {
        return fmt::format("{} has become {}", kernel->second, os_kernel_);
    }
    for (const auto* files : {&record.device.files, &record.libraries, &record.sources}) {
        for (const auto& [path, then] : *files) {
            const std::string& now = current(path);
            // A source that was moved or deleted says nothing about the kernel that was built from it.
            if (now == then || (now.empty() && files == &record.sources)) continue;
            return fmt::format("{} {}", path, now.empty() ? "is gone" : "has changed");
        }
    }
    return "";
}

}  // namespace perfcal
