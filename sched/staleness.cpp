#include "sched/staleness.h"

#include <fmt/core.h>

#include "core/machine.h"
#include "core/system.h"

namespace perfcal {

Staleness::Staleness() : host_(host_name()), os_kernel_(os_kernel()) {}

const std::string& Staleness::current(const std::string& path) {
    const auto [entry, is_new] = current_->try_emplace(path);
    if (is_new) entry->second = fingerprint(path);
    return entry->second;
}

std::string Staleness::reason(const SeriesResults& series) {
    return is_from_this_host(series) ? change_since(series.record) : "";
}

int Staleness::distance(const SeriesResults& series) {
    static const std::set<std::string> gpus = nvidia_gpu_models();
    static const std::string processor = processor_model();
    const DeviceIdentity& device = series.record.device;
    const bool is_other_gpu =
        device.resource != host_resource && !gpus.empty() && !gpus.contains(device.name);
    return (is_other_gpu ? 4 : 0) + (series.processor != processor ? 2 : 0) +
           (change_since(series.record).empty() ? 0 : 1);
}

std::string Staleness::change_since(const SeriesRecord& record) {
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
