// The steps of a tiled Cholesky factorisation through CBLAS and LAPACKE. A factorisation that fails
// leaves a wrong result, which perfcal reports.

#include <cblas.h>
#include <lapacke.h>

#define PERFCAL_DEFINE(prefix, T)                                                                            \
    void prefix##gemm_tile(int m, int n, int k, const T* a, const T* b, T* c) {                              \
        cblas_##prefix##gemm(CblasColMajor, CblasNoTrans, CblasTrans, m, n, k, -1, a, m, b, n, 1, c, m);     \
    }                                                                                                        \
    void prefix##syrk_tile(int n, const T* a, T* c) {                                                        \
        cblas_##prefix##syrk(CblasColMajor, CblasLower, CblasNoTrans, n, n, -1, a, n, 1, c, n);              \
    }                                                                                                        \
    void prefix##trsm_tile(int n, const T* l, T* b) {                                                        \
        cblas_##prefix##trsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, n, n, 1, l, n, \
                             b, n);                                                                          \
    }                                                                                                        \
    void prefix##potrf_tile(int n, T* a) {                                                                   \
        LAPACKE_##prefix##potrf_work(LAPACK_COL_MAJOR, 'L', n, a, n);                                        \
    }

extern "C" {
PERFCAL_DEFINE(s, float)
PERFCAL_DEFINE(d, double)
}
