// Plain loops in double precision for the four steps of a tiled Cholesky factorisation. They use no BLAS,
// so that a faulty one cannot agree with itself. Matrices are column-major.

#include <cmath>
#include <cstddef>
#include <vector>

namespace {

/// C -= A B^T; with `lower`, only on and below the diagonal.
template <class T>
void subtract_product(size_t m, size_t n, size_t k, const T* a, const T* b, T* c, bool lower) {
#pragma omp parallel for schedule(dynamic)
    for (size_t j = 0; j < n; ++j) {
        std::vector<double> column(c + j * m, c + (j + 1) * m);
        for (size_t p = 0; p < k; ++p) {
            const double factor = b[p * n + j];
            for (size_t i = lower ? j : 0; i < m; ++i) column[i] -= a[p * m + i] * factor;
        }
        for (size_t i = 0; i < m; ++i) c[j * m + i] = static_cast<T>(column[i]);
    }
}

/// B = B L^-T. Each row is a system of its own.
template <class T>
void solve(size_t n, const T* l, T* b) {
#pragma omp parallel for
    for (size_t i = 0; i < n; ++i) {
        std::vector<double> row(n);
        for (size_t j = 0; j < n; ++j) row[j] = b[j * n + i];
        for (size_t j = 0; j < n; ++j) {
            const double solved = row[j] / l[j * n + j];
            b[j * n + i] = static_cast<T>(solved);
            for (size_t later = j + 1; later < n; ++later) row[later] -= solved * l[j * n + later];
        }
    }
}

/// A = L, where L L^T = A, in the lower triangle.
template <class T>
void factorise(size_t n, T* a) {
    std::vector<double> l(a, a + n * n);
    for (size_t j = 0; j < n; ++j) {
        double* column = &l[j * n];
        for (size_t p = 0; p < j; ++p) {
            const double factor = l[p * n + j];
            for (size_t i = j; i < n; ++i) column[i] -= l[p * n + i] * factor;
        }
        const double pivot = std::sqrt(column[j]);
        for (size_t i = j; i < n; ++i) {
            column[i] /= pivot;
            a[j * n + i] = static_cast<T>(column[i]);
        }
    }
}

}  // namespace

#define PERFCAL_DEFINE(prefix, T)                                                    \
    void prefix##gemm_reference(int m, int n, int k, const T* a, const T* b, T* c) { \
        subtract_product(m, n, k, a, b, c, false);                                   \
    }                                                                                \
    void prefix##syrk_reference(int n, const T* a, T* c) {                           \
        subtract_product(n, n, n, a, a, c, true);                                    \
    }                                                                                \
    void prefix##trsm_reference(int n, const T* l, T* b) {                           \
        solve(n, l, b);                                                              \
    }                                                                                \
    void prefix##potrf_reference(int n, T* a) {                                      \
        factorise(n, a);                                                             \
    }

extern "C" {
PERFCAL_DEFINE(s, float)
PERFCAL_DEFINE(d, double)
}
