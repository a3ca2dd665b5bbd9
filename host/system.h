#pragma once

#include <filesystem>
#include <set>

#include "core/device_info.h"

namespace perfcal {

/// What an upgrade may change beneath every device: the OS kernel, the display drivers, the processor's
/// microcode and governor, and preloaded libraries. `root` holds `sys` and `proc`.
Properties describe_system(const std::filesystem::path& root = "/");

/// The models of NVIDIA's GPUs, as the kernel module names them.
std::set<std::string> nvidia_gpu_models();

std::string processor_model(const std::filesystem::path& root = "/");

bool is_virtual_machine(const std::filesystem::path& root = "/");

/// Where NVIDIA's kernel module gives its version.
inline constexpr const char* nvidia_module_version = "/sys/module/nvidia/version";

}  // namespace perfcal
