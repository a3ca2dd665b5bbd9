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

/// "1.2.3" of ".../libx.so.1.2.3"; empty if the file's name has none.
std::string version_in_name(const std::filesystem::path& library);

/// A sentence if the driver's library and its kernel module are of different versions; else empty.
std::string driver_mismatch(const DeviceIdentity& device);

/// Where NVIDIA's kernel module gives its version.
inline constexpr const char* nvidia_module_version = "/sys/module/nvidia/version";

}  // namespace perfcal
