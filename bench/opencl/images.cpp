#include "bench/opencl/images.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/worker/fault.h"

namespace perfcal::opencl {
namespace {

constexpr std::array<size_t, 3> image_origin{};

cl_image_format image_format_of(ElementType type, const TextureFormat& format) {
    const cl_channel_order order = format.channels == 1 ? CL_R : format.channels == 2 ? CL_RG : CL_RGBA;
    const auto either = [&](cl_channel_type plain, cl_channel_type normalized) {
        return cl_image_format{order, format.is_unorm ? normalized : plain};
    };
    switch (type) {
        case ElementType::i8: return either(CL_SIGNED_INT8, CL_SNORM_INT8);
        case ElementType::u8: return either(CL_UNSIGNED_INT8, CL_UNORM_INT8);
        case ElementType::i16: return either(CL_SIGNED_INT16, CL_SNORM_INT16);
        case ElementType::u16: return either(CL_UNSIGNED_INT16, CL_UNORM_INT16);
        case ElementType::i32: return {order, CL_SIGNED_INT32};
        case ElementType::u32: return {order, CL_UNSIGNED_INT32};
        case ElementType::f16: return {order, CL_HALF_FLOAT};
        default: return {order, CL_FLOAT};
    }
}

bool supports(const Context& context, const cl_image_format& texels, cl_mem_object_type kind) {
    std::vector<cl::ImageFormat> formats;
    context.handle.getSupportedImageFormats(CL_MEM_READ_WRITE, kind, &formats);
    return std::ranges::any_of(formats, [&](const cl_image_format& each) {
        return each.image_channel_order == texels.image_channel_order &&
               each.image_channel_data_type == texels.image_channel_data_type;
    });
}

}  // namespace

Image::Image(const Context& context, const Argument& argument, Region buffer, const std::string& type)
    : context_(context), argument_(argument), buffer_(buffer) {
    const bool is_in_buffer = type == "image1d_buffer_t";
    const auto& [format, extents] = argument.texture.value();
    if (!is_in_buffer ? type != fmt::format("image{}d_t", extents.size()) : extents.size() != 1) {
        throw Misfit(
            fmt::format("the kernel takes an {} for '{}', whose texture has {} dimensions; a 'width' "
                        "makes two, and a 'height' three",
                        type, argument.name, extents.size()));
    }
    std::ranges::copy(extents, region_.begin());
    constexpr std::array<cl_mem_object_type, 3> kinds{CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                                      CL_MEM_OBJECT_IMAGE3D};
    cl_image_desc shape{is_in_buffer ? CL_MEM_OBJECT_IMAGE1D_BUFFER : kinds.at(extents.size() - 1),
                        region_[0], region_[1], region_[2]};
    shape.buffer = is_in_buffer ? storage_.emplace(context, buffer.bytes).buffer.get() : nullptr;
    const cl_image_format texels = image_format_of(argument.type, format);
    cl_int status = CL_SUCCESS;
    image_ = cl::Memory(
        clCreateImage(context.handle.get(), CL_MEM_READ_WRITE, &texels, &shape, nullptr, &status), false);
    if (status == CL_INVALID_IMAGE_SIZE)
        throw SkipSize(
            fmt::format("the image '{}' has a side that is too long for the device", argument.name));
    if (status != CL_SUCCESS && !supports(context, texels, shape.image_type)) {
        throw Fault(Outcome::unsupported,
                    fmt::format("the device has no images of {} with {} channels, as '{}' is",
                                name_of(argument.type), format.channels, argument.name));
    }
    check(status, "clCreateImage");
}

void Image::copy_in() const {
    check(
        clEnqueueCopyBufferToImage(context_.queue.get(), buffer_of(buffer_).get(), image_.get(),
                                   buffer_.offset, image_origin.data(), region_.data(), 0, nullptr, nullptr),
        "clEnqueueCopyBufferToImage");
}

void Image::copy_out() const {
    if (!is_output(argument_.access)) return;
    check(
        clEnqueueCopyImageToBuffer(context_.queue.get(), image_.get(), buffer_of(buffer_).get(),
                                   image_origin.data(), region_.data(), buffer_.offset, 0, nullptr, nullptr),
        "clEnqueueCopyImageToBuffer");
}

cl::Sampler sampler_for(const Context& context, const TextureFormat& format) {
    constexpr std::array<cl_addressing_mode, 4> modes{CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP,
                                                      CL_ADDRESS_REPEAT, CL_ADDRESS_MIRRORED_REPEAT};
    cl_int status = CL_SUCCESS;
    cl::Sampler sampler(context.handle, format.is_normalized ? CL_TRUE : CL_FALSE,
                        modes.at(static_cast<size_t>(format.addressing)),
                        format.is_filtered ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    check(status, "clCreateSampler");
    return sampler;
}

}  // namespace perfcal::opencl
