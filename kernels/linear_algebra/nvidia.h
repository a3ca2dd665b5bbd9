#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include "core/cuda_hooks.h"

/// Each of NVIDIA's libraries returns 0 on success.
inline void require(int status, const char* function) {
    if (status != 0) perfcal_cuda_fail(function, status);
}

#define PERFCAL_QUOTE(text) #text

/// Calls a function of the library that has this handle. The name is expanded first, so the header picks its
/// version (`_v2`).
#define PERFCAL_CALL(library, function, ...)                                                      \
    require(                                                                                      \
        [] {                                                                                      \
            static const auto entry_point =                                                       \
                reinterpret_cast<decltype(&(function))>(dlsym(library, PERFCAL_QUOTE(function))); \
            return entry_point;                                                                   \
        }()(__VA_ARGS__),                                                                         \
        #function)

/// Device memory that only grows.
class Scratch {
public:
    void* with_room_for(size_t bytes) {
        static void* const driver = perfcal_cuda_library("cuda");
        if (bytes > capacity_) {
            if (capacity_ != 0) PERFCAL_CALL(driver, cuMemFree, address_);
            capacity_ = 0;
            PERFCAL_CALL(driver, cuMemAlloc, &address_, bytes);
            capacity_ = bytes;
        }
        return reinterpret_cast<void*>(address_);
    }

private:
    CUdeviceptr address_ = 0;
    size_t capacity_ = 0;
};
