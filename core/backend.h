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

}  // namespace perfcal
