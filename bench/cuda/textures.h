#pragma once

#include "bench/cuda/driver.h"

namespace perfcal::cuda {

/// A texture object with a buffer's contents or, for a buffer that is written, a surface object.
class TextureObject {
public:
    /// Throws `SkipSize` if a side is too long for the device.
    TextureObject(const Context& context, const Argument& argument, Region buffer);
    TextureObject(const TextureObject&) = delete;
    TextureObject& operator=(const TextureObject&) = delete;
    ~TextureObject();

    uint64_t handle() const { return handle_; }

    /// These queue a copy from the buffer, and one back if it is a surface.
    void copy_in() const;
    void copy_out() const;

private:
    CUDA_MEMCPY3D whole() const;

    const Context& context_;
    const Argument& argument_;
    CUdeviceptr buffer_;
    CUarray array_ = nullptr;  ///< none if it fetches straight from the buffer
    unsigned long long handle_ = 0;
};

}  // namespace perfcal::cuda
