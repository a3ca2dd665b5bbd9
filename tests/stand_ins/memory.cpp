// Stands in for libcuda's memory. A copy is done as it is queued.

#include <cstring>

#include "tests/stand_ins/driver_state.h"

using namespace stand_in;

namespace {

std::byte* own(CUdeviceptr address, size_t bytes, CUstream stream) {
    require_current(stream);
    return resolve(address, bytes, current_context());
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): cuda.h's
#undef cuEventElapsedTime
extern "C" {

CUresult cuMemGetInfo(size_t* free, size_t* total) {
    return call(__func__, [&] {
        *free = card_bytes - current_context()->used_bytes;
        *total = card_bytes;
    });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
    return call(__func__, [&] {
        require(bytes > 0, CUDA_ERROR_INVALID_VALUE, "an allocation has a size");
        if (current_context()->used_bytes + bytes > card_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
        current->used_bytes += bytes;
        *address = reinterpret_cast<CUdeviceptr>(std::malloc(bytes)) | device_address_bit;
        allocations[*address] = {current, bytes};
        return CUDA_SUCCESS;
    });
}

CUresult cuMemFree(CUdeviceptr address) {
    return call(__func__, [&] {
        require(allocations.contains(address), CUDA_ERROR_INVALID_VALUE, "it was not allocated");
        std::free(resolve(address, 0, current_context()));
        const Allocation freed = allocations.extract(address).mapped();
        freed.context->used_bytes -= freed.bytes;
    });
}

CUresult cuMemHostAlloc(void** address, size_t bytes, unsigned /*flags*/) {
    return call(__func__, [&] {
        current_context();
        *address = std::malloc(bytes);
    });
}

CUresult cuMemFreeHost(void* address) {
    return call(__func__, [&] { std::free(address); });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* host, unsigned /*flags*/) {
    return call(__func__, [&] {
        current_context();
        *address = reinterpret_cast<CUdeviceptr>(host);
    });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
    return call(__func__, [&] { std::memcpy(own(to, bytes, stream), from, bytes); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return call(__func__, [&] { std::memcpy(to, own(from, bytes, stream), bytes); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    return call(__func__, [&] { std::memcpy(own(to, bytes, stream), own(from, bytes, stream), bytes); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                           size_t bytes, CUstream stream) {
    return call(__func__, [&] {
        require_current(stream);
        std::memcpy(resolve(to, bytes, to_context), resolve(from, bytes, from_context), bytes);
    });
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
    return call(__func__, [&] {
        const size_t bytes = copy->WidthInBytes;
        for (size_t row = 0; row < copy->Height; ++row) {
            const size_t to = row * copy->dstPitch;
            const size_t from = row * copy->srcPitch;
            std::memcpy(copy->dstMemoryType == CU_MEMORYTYPE_HOST
                            ? static_cast<std::byte*>(copy->dstHost) + to
                            : own(copy->dstDevice + to, bytes, stream),
                        copy->srcMemoryType == CU_MEMORYTYPE_HOST
                            ? static_cast<const std::byte*>(copy->srcHost) + from
                            : own(copy->srcDevice + from, bytes, stream),
                        bytes);
        }
    });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
    return call(__func__, [&] { std::memset(own(to, bytes, stream), value, bytes); });
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
