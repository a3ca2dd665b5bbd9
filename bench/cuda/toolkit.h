#pragma once

#include <string>
#include <vector>

#include "bench/cuda/toolkit_folders.h"

namespace perfcal::cuda {

/// NVIDIA's libraries that suit this driver and one kind of card. They are chosen by their NVRTC.
struct Toolkit {
    bool has_compiler() const { return nvrtc != nullptr; }

    /// These three throw `Fault` if there is none.
    void require_compiler() const;
    void* nvrtc_symbol(const char* name) const;

    /// Loads "cublas", "cublasLt" or "cusolver" for good.
    void* library(const std::string& name) const;

    void* nvrtc = nullptr;
    std::string nvrtc_path;
    int version = 0;       ///< as the driver's
    int architecture = 0;  ///< the newest that both NVRTC and the card know
    std::string lack;      ///< why there is no compiler
};

inline constexpr const char* toolkit_remedy =
    "load a module of CUDA 12, name one in CUDA_HOME, or run: "
    "pip install nvidia-cuda-nvrtc-cu12 nvidia-cuda-runtime-cu12 nvidia-cusolver-cu12";

/// The first that compiles for that very card; else the first whose PTX the driver can finish.
const Toolkit& toolkit_for(int capability);

/// The file of a library that is loaded.
std::string path_of_library(void* handle);

}  // namespace perfcal::cuda
