// The Cholesky factorisation of a tile through cuSOLVER. The handle and the workspace are kept, as in
// cublas.cpp.

#include <cusolverDn.h>

#include "nvidia.h"

namespace {

void* const cusolver = perfcal_cuda_library("cusolver");

cusolverDnHandle_t solver(cudaStream_t stream) {
    static cusolverDnHandle_t handle = nullptr;
    if (handle == nullptr) {
        PERFCAL_CALL(cusolver, cusolverDnCreate, &handle);
        PERFCAL_CALL(cusolver, cusolverDnSetStream, handle, stream);
    }
    return handle;
}

/// Each `T` has its own.
template <class T>
T* scratch(int count) {
    static Scratch memory;
    return static_cast<T*>(memory.with_room_for(count * sizeof(T)));
}

constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

}  // namespace

#define PERFCAL_DEFINE(prefix, PREFIX, T)                                                                    \
    void prefix##potrf_tile(int n, T* a, cudaStream_t stream) {                                              \
        int count = 0;                                                                                       \
        PERFCAL_CALL(cusolver, cusolverDn##PREFIX##potrf_bufferSize, solver(stream), lower, n, a, n,         \
                     &count);                                                                                \
        PERFCAL_CALL(cusolver, cusolverDn##PREFIX##potrf, solver(stream), lower, n, a, n, scratch<T>(count), \
                     count, scratch<int>(1));                                                                \
    }

extern "C" {
PERFCAL_DEFINE(s, S, float)
PERFCAL_DEFINE(d, D, double)
}
