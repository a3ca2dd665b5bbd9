// Stands in for cuBLAS, with the host's BLAS, and for a cuBLASLt that supports no type.

#include <cblas.h>

#include "tests/stand_ins/cards.h"

using stand_in::on_host;

// NOLINTBEGIN(readability-identifier-naming): these are cuBLAS's names
extern "C" {

int cublasCreate_v2(void** handle) {
    static int some_handle = 0;
    *handle = &some_handle;
    return stand_in::setting("cublas_status");
}

int cublasSetStream_v2(void* /*handle*/, void* /*stream*/) {
    return 0;
}

#define GEMM(name, host_name, T)                                                                            \
    int name(void* /*handle*/, int a_turned, int b_turned, int m, int n, int k, const T* alpha, const T* a, \
             int lda, const T* b, int ldb, const T* beta, std::add_pointer_t<T> c, int ldc) {               \
        host_name(CblasColMajor, a_turned != 0 ? CblasTrans : CblasNoTrans,                                 \
                  b_turned != 0 ? CblasTrans : CblasNoTrans, m, n, k, *alpha, on_host(a), lda, on_host(b),  \
                  ldb, *beta, on_host(c), ldc);                                                             \
        return 0;                                                                                           \
    }

GEMM(cublasSgemm_v2, cblas_sgemm, float)
GEMM(cublasDgemm_v2, cblas_dgemm, double)

int cublasLtMatmulDescCreate(void** /*descriptor*/, int /*compute*/, int /*scale*/) {
    constexpr int not_supported = 15;
    return not_supported;
}
}
// NOLINTEND(readability-identifier-naming)
