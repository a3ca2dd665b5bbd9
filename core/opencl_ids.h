#pragma once

#include <string>
#include <utility>

namespace perfcal {

/// Loaders differ in their order, and a device's id should not. OpenCL's devices are numbered by a stable
/// sort on this: GPUs and accelerators first.
inline std::pair<bool, std::string> opencl_id_key(bool is_processor, std::string platform_name) {
    return {is_processor, std::move(platform_name)};
}

}  // namespace perfcal
