#include "bench/cuda/textures.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/worker/fault.h"

namespace perfcal::cuda {
namespace {

CUarray_format array_format_of(ElementType type) {
    switch (type) {
        case ElementType::i8: return CU_AD_FORMAT_SIGNED_INT8;
        case ElementType::u8: return CU_AD_FORMAT_UNSIGNED_INT8;
        case ElementType::i16: return CU_AD_FORMAT_SIGNED_INT16;
        case ElementType::u16: return CU_AD_FORMAT_UNSIGNED_INT16;
        case ElementType::i32: return CU_AD_FORMAT_SIGNED_INT32;
        case ElementType::u32: return CU_AD_FORMAT_UNSIGNED_INT32;
        case ElementType::f16: return CU_AD_FORMAT_HALF;
        default: return CU_AD_FORMAT_FLOAT;
    }
}

CUDA_TEXTURE_DESC sampling_of(const TextureFormat& format) {
    constexpr std::array modes{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_WRAP,
                               CU_TR_ADDRESS_MODE_MIRROR};
    CUDA_TEXTURE_DESC sampling{};
    std::ranges::fill(sampling.addressMode, modes.at(static_cast<size_t>(format.addressing)));
    sampling.filterMode = format.is_filtered ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    sampling.flags = (format.is_unorm ? 0 : CU_TRSF_READ_AS_INTEGER) |
                     (format.is_normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0);
    return sampling;
}

void require_sides(CUdevice device, const Argument& argument, bool is_linear) {
    const std::vector<std::vector<CUdevice_attribute>> limits{
        {is_linear ? CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH
                   : CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT},
        {CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT,
         CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH}};
    const std::vector<size_t>& extents = argument.texture.value().extents;
    for (size_t i = 0; i < extents.size(); ++i) {
        if (const size_t most = attribute(device, limits.at(extents.size() - 1)[i]); extents[i] > most)
            throw SkipSize(fmt::format("the texture '{}' has a side of {}, and the device allows {}",
                                       argument.name, extents[i], most));
    }
}

}  // namespace

TextureObject::TextureObject(const Context& context, const Argument& argument, Region buffer)
    : context_(context), argument_(argument), buffer_(address_of(buffer)) {
    const auto& [format, extents] = argument.texture.value();
    const bool is_surface = argument.access != Access::read;
    // That is what `tex1Dfetch` needs, and every other fetch needs an array.
    const bool is_linear = extents.size() == 1 && !format.is_filtered && !format.is_normalized && !is_surface;
    require_sides(context.device, argument, is_linear);
    context.activate();
    CUDA_RESOURCE_DESC resource{};
    const auto channels = static_cast<unsigned>(format.channels);
    if (is_linear) {
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear = {buffer_, array_format_of(argument.type), channels, buffer.bytes};
    } else {
        const CUDA_ARRAY3D_DESCRIPTOR shape{extents[0],
                                            extents.size() > 1 ? extents[1] : 0,
                                            extents.size() > 2 ? extents[2] : 0,
                                            array_format_of(argument.type),
                                            channels,
                                            is_surface ? CUDA_ARRAY3D_SURFACE_LDST : 0U};
        CUDA_CALL(cuArray3DCreate, &array_, &shape);
        resource.resType = CU_RESOURCE_TYPE_ARRAY;
        resource.res.array.hArray = array_;
    }
    const CUDA_TEXTURE_DESC sampling = sampling_of(format);
    is_surface ? CUDA_CALL(cuSurfObjectCreate, &handle_, &resource)
               : CUDA_CALL(cuTexObjectCreate, &handle_, &resource, &sampling, nullptr);
}

TextureObject::~TextureObject() {
    (argument_.access == Access::read ? CUDA_FUNCTION(cuTexObjectDestroy)
                                      : CUDA_FUNCTION(cuSurfObjectDestroy))(handle_);
    if (array_ != nullptr) CUDA_FUNCTION(cuArrayDestroy)(array_);
}

CUDA_MEMCPY3D TextureObject::whole() const {
    auto [format, extents] = argument_.texture.value();
    extents.resize(3, 1);
    CUDA_MEMCPY3D copy{};
    copy.srcPitch = copy.dstPitch = copy.WidthInBytes =
        extents[0] * format.channels * size_of(argument_.type);
    copy.srcHeight = copy.dstHeight = copy.Height = extents[1];
    copy.Depth = extents[2];
    copy.srcArray = copy.dstArray = array_;
    copy.srcDevice = copy.dstDevice = buffer_;
    copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    return copy;
}

void TextureObject::copy_in() const {
    CUDA_MEMCPY3D copy = whole();
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    if (array_ != nullptr) CUDA_CALL(cuMemcpy3DAsync, &copy, context_.stream);
}

void TextureObject::copy_out() const {
    CUDA_MEMCPY3D copy = whole();
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    if (argument_.access != Access::read) CUDA_CALL(cuMemcpy3DAsync, &copy, context_.stream);
}

}  // namespace perfcal::cuda
