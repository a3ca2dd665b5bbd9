#include "host/system.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "core/text.h"
#include "host/machine.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

/// Modules that come with the OS kernel have no version of their own.
std::string describe_module(const fs::path& module) {
    return trim(module.filename().string() + " " + read_file(module / "version"));
}

std::string display_drivers(const fs::path& root) {
    std::set<std::string> drivers;
    std::error_code absent;
    for (const auto& card : fs::directory_iterator(root / "sys/class/drm", absent)) {
        const fs::path module = fs::canonical(card.path() / "device/driver/module", absent);
        if (!absent) drivers.insert(describe_module(module));
    }
    // Without a display attached, NVIDIA's has no card there.
    if (const fs::path nvidia = root / "sys/module/nvidia"; fs::exists(nvidia, absent)) {
        drivers.insert(describe_module(nvidia));
    }
    return join({drivers.begin(), drivers.end()}, ", ");
}

std::string field_of(const fs::path& file, std::string_view field) {
    std::ifstream info(file);
    for (std::string line; std::getline(info, line) && !line.empty();) {
        if (line.starts_with(field)) return trim(line.substr(line.find(':') + 1));
    }
    return "";
}

}  // namespace

std::set<std::string> nvidia_gpu_models() {
    std::set<std::string> models;
    std::error_code absent;
    for (const auto& gpu : fs::directory_iterator("/proc/driver/nvidia/gpus", absent))
        models.insert(field_of(gpu.path() / "information", "Model"));
    return models;
}

std::string processor_model(const fs::path& root) {
    const fs::path info = root / "proc/cpuinfo";
    // Arm's have numbers in place of a name.
    const std::string part = field_of(info, "CPU part");
    return part.empty() ? field_of(info, "model name")
                        : fmt::format("Arm {} {}", field_of(info, "CPU implementer"), part);
}

bool is_virtual_machine(const fs::path& root) {
    return std::ranges::count(split(field_of(root / "proc/cpuinfo", "flags")), "hypervisor") != 0;
}

Properties describe_system(const fs::path& root) {
    return {
        {"os_kernel", os_kernel()},
        {"display_driver", display_drivers(root)},
        {"processor", processor_model(root)},
        {"microcode", field_of(root / "proc/cpuinfo", "microcode")},
        {"governor", trim(read_file(root / "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"))},
        {"LD_PRELOAD", environment("LD_PRELOAD")},
    };
}

}  // namespace perfcal
