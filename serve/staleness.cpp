#include "serve/staleness.h"

#include <fmt/format.h>

#include "host/machine.h"
#include "host/system.h"

namespace perfcal {

namespace {

std::string change_of_environment(const Properties& then, const Properties& now) {
    for (const auto* side : {&then, &now}) {
        for (const auto& [name, value] : *side) {
            if (value_of(then, name) == value_of(now, name)) continue;
            if (name.find(".so") != std::string::npos) return fmt::format("another {} would be loaded", name);
            return fmt::format("{} was '{}', and is '{}'", name, value_of(then, name), value_of(now, name));
        }
    }
    return "";
}

}  // namespace

Staleness::Staleness() : host_(host_name()), os_kernel_(os_kernel()) {}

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
    const auto first_change = [&](const Fingerprints& files, bool is_loaded) -> std::string {
        for (const auto& [path, then] : files) {
            const std::string& now = environment_->fingerprints.of(path);
            // A source that was moved or deleted says nothing about the kernel that was built from it.
            if (is_same_fingerprint(now, then) || (now.empty() && !is_loaded)) continue;
            return fmt::format("{} {}", path, now.empty() ? "is gone" : "has changed");
        }
        return "";
    };
    std::string change = first_change(record.device.files, true);
    if (change.empty()) change = first_change(record.libraries, true);
    if (change.empty()) change = first_change(record.sources, false);
    if (!record.build) return change;
    if (change.empty()) change = first_change(record.build->inputs, false);
    return change.empty() ? change_of_environment(record.build->environment, environment_->of(record))
                          : change;
}

}  // namespace perfcal
