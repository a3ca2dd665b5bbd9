// The updates of a tiled Cholesky factorisation through cuBLAS. A worker has one device and one stream, so
// the handle is made on first use and kept, as a runtime keeps it.

#include <cublas_v2.h>

#include "nvidia.h"

namespace {

void* const cublas = perfcal_cuda_library("cublas");

cublasHandle_t blas(cudaStream_t stream) {
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr) {
        PERFCAL_CALL(cublas, cublasCreate, &handle);
        PERFCAL_CALL(cublas, cublasSetStream, handle, stream);
    }
    return handle;
}

template <class T>
constexpr T one = 1;
template <class T>
constexpr T minus_one = -1;
constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

}  // namespace

#define PERFCAL_DEFINE(prefix, PREFIX, T)                                                                    \
    void prefix##gemm_tile(int m, int n, int k, const T* a, const T* b, T* c, cudaStream_t stream) {         \
        PERFCAL_CALL(cublas, cublas##PREFIX##gemm, blas(stream), CUBLAS_OP_N, CUBLAS_OP_T, m, n, k,          \
                     &minus_one<T>, a, m, b, n, &one<T>, c, m);                                              \
    }                                                                                                        \
    void prefix##syrk_tile(int n, const T* a, T* c, cudaStream_t stream) {                                   \
        PERFCAL_CALL(cublas, cublas##PREFIX##syrk, blas(stream), lower, CUBLAS_OP_N, n, n, &minus_one<T>, a, \
                     n, &one<T>, c, n);                                                                      \
    }                                                                                                        \
    void prefix##trsm_tile(int n, const T* l, T* b, cudaStream_t stream) {                                   \
        PERFCAL_CALL(cublas, cublas##PREFIX##trsm, blas(stream), CUBLAS_SIDE_RIGHT, lower, CUBLAS_OP_T,      \
                     CUBLAS_DIAG_NON_UNIT, n, n, &one<T>, l, n, b, n);                                       \
    }

extern "C" {
PERFCAL_DEFINE(s, S, float)
PERFCAL_DEFINE(d, D, double)
}
