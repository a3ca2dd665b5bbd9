// The steps of a tiled Cholesky factorisation through cuBLAS and cuSOLVER. A worker has one device and one
// stream, so handles and workspace are made on first use and kept, as a runtime keeps them.

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include <cstdio>
#include <cstdlib>

namespace {

/// Each of the three libraries returns 0 on success. perfcal reports the last line printed as the cause.
void require(int status, const char* function) {
    if (status == 0) return;
    std::fprintf(stderr, "%s failed with status %d\n", function, status);
    std::abort();
}
#define PERFCAL_CALL(function, ...) require(function(__VA_ARGS__), #function)

cublasHandle_t blas(cudaStream_t stream) {
    static cublasHandle_t handle = nullptr;
    if (handle == nullptr) {
        PERFCAL_CALL(cublasCreate, &handle);
        PERFCAL_CALL(cublasSetStream, handle, stream);
    }
    return handle;
}

cusolverDnHandle_t solver(cudaStream_t stream) {
    static cusolverDnHandle_t handle = nullptr;
    if (handle == nullptr) {
        PERFCAL_CALL(cusolverDnCreate, &handle);
        PERFCAL_CALL(cusolverDnSetStream, handle, stream);
    }
    return handle;
}

/// Device memory that only grows; each `T` has its own.
template <class T>
T* scratch(int count) {
    static void* memory = nullptr;
    static int capacity = -1;
    if (count > capacity) {
        PERFCAL_CALL(cudaFree, memory);
        PERFCAL_CALL(cudaMalloc, &memory, count * sizeof(T));
        capacity = count;
    }
    return static_cast<T*>(memory);
}

template <class T>
constexpr T one = 1;
template <class T>
constexpr T minus_one = -1;
constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

}  // namespace

#define PERFCAL_DEFINE(prefix, PREFIX, T)                                                                  \
    void prefix##gemm_tile(int m, int n, int k, const T* a, const T* b, T* c, cudaStream_t stream) {       \
        PERFCAL_CALL(cublas##PREFIX##gemm, blas(stream), CUBLAS_OP_N, CUBLAS_OP_T, m, n, k, &minus_one<T>, \
                     a, m, b, n, &one<T>, c, m);                                                           \
    }                                                                                                      \
    void prefix##syrk_tile(int n, const T* a, T* c, cudaStream_t stream) {                                 \
        PERFCAL_CALL(cublas##PREFIX##syrk, blas(stream), lower, CUBLAS_OP_N, n, n, &minus_one<T>, a, n,    \
                     &one<T>, c, n);                                                                       \
    }                                                                                                      \
    void prefix##trsm_tile(int n, const T* l, T* b, cudaStream_t stream) {                                 \
        PERFCAL_CALL(cublas##PREFIX##trsm, blas(stream), CUBLAS_SIDE_RIGHT, lower, CUBLAS_OP_T,            \
                     CUBLAS_DIAG_NON_UNIT, n, n, &one<T>, l, n, b, n);                                     \
    }                                                                                                      \
    void prefix##potrf_tile(int n, T* a, cudaStream_t stream) {                                            \
        int count = 0;                                                                                     \
        PERFCAL_CALL(cusolverDn##PREFIX##potrf_bufferSize, solver(stream), lower, n, a, n, &count);        \
        PERFCAL_CALL(cusolverDn##PREFIX##potrf, solver(stream), lower, n, a, n, scratch<T>(count), count,  \
                     scratch<int>(1));                                                                     \
    }

extern "C" {
PERFCAL_DEFINE(s, S, float)
PERFCAL_DEFINE(d, D, double)
}
