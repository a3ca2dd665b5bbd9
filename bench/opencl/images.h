#pragma once

#include "bench/opencl/runtime.h"

namespace perfcal::opencl {

/// An image with a buffer's contents.
class Image {
public:
    /// `type` is the parameter's, such as "image2d_t". Throws `SkipSize` if a side is too long for the
    /// device.
    Image(const Context& context, const Argument& argument, Region buffer, const std::string& type);

    const cl::Memory& handle() const { return image_; }

    /// These queue a copy from the buffer, and one back if it is written.
    void copy_in() const;
    void copy_out() const;

private:
    const Context& context_;
    const Argument& argument_;
    Region buffer_;                        ///< copied by its offset, since PoCL 3 crashes on a sub-buffer
    std::optional<DeviceMemory> storage_;  ///< of an `image1d_buffer_t`
    cl::Memory image_;
    std::array<size_t, 3> region_{1, 1, 1};
};

cl::Sampler sampler_for(const Context& context, const TextureFormat& format);

}  // namespace perfcal::opencl
