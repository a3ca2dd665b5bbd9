#pragma once

#include <array>
#include <string_view>

namespace perfcal {

struct Backend {
    std::string_view name;
    std::string_view built_with;        ///< what CMake must find to build its worker
    std::string_view unoptimised;       ///< the option that turns its compiler's optimisations off
    std::string_view host_link_option;  ///< what host code that launches its own work is linked with
};

/// The back end whose sources the system's C and C++ compilers build.
inline constexpr std::string_view host_backend = "cpu";

inline constexpr std::array backends{
    Backend{host_backend, "hwloc, libffi and libdw", "-O0"},
    Backend{"cuda", "the CUDA Toolkit's headers, with nvcc on PATH or CUDAToolkit_ROOT set", "-G"},
    Backend{"opencl", "the OpenCL loader and C++ headers (ocl-icd-opencl-dev, opencl-clhpp-headers)",
            "-cl-opt-disable", "-lOpenCL"},
};

/// The back end that a device's id starts with; empty if there is none.
constexpr std::string_view backend_of_id(std::string_view id) {
    for (const auto& backend : backends) {
        if (id.starts_with(backend.name)) return backend.name;
    }
    return "";
}

/// The host's device that has all its cores.
inline constexpr std::string_view all_cores_id = "cpu-all";

/// Whether a back end could give a device this id: `cpu`, `cpu-all`, or another back end's name and a number.
constexpr bool is_device_id(std::string_view id) {
    const std::string_view backend = backend_of_id(id);
    if (backend == host_backend) return id == host_backend || id == all_cores_id;
    return !backend.empty() && id != backend &&
           id.find_first_not_of("0123456789", backend.size()) == std::string_view::npos;
}

}  // namespace perfcal
