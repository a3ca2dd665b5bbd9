// Checks in O(n^2) for sizes whose O(n^3) reference is too slow: both sides of the operation's equation are
// applied to one random vector (Freivalds' method), and the largest difference is returned.

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace {

using Vector = std::vector<double>;

enum class Part { whole, lower, strictly_lower };

/// Column-major, read only in `part`.
template <class T>
struct Matrix {
    const T* data;
    size_t rows;
    size_t columns;
    Part part = Part::whole;

    size_t first_row(size_t column) const {
        return part == Part::whole ? 0 : part == Part::lower ? column : column + 1;
    }

    Vector operator*(const Vector& x) const {
        constexpr size_t band = 512;
        Vector y(rows);
#pragma omp parallel for schedule(dynamic)
        for (size_t top = 0; top < rows; top += band) {
            const size_t bottom = std::min(top + band, rows);
            for (size_t j = 0; j < columns; ++j) {
                for (size_t i = std::max(top, first_row(j)); i < bottom; ++i) {
                    y[i] += data[j * rows + i] * x[j];
                }
            }
        }
        return y;
    }

    Vector transposed_times(const Vector& x) const {
        Vector y(columns);
#pragma omp parallel for schedule(dynamic, 16)
        for (size_t j = 0; j < columns; ++j) {
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t i = first_row(j); i < rows; ++i) sum += data[j * rows + i] * x[i];
            y[j] = sum;
        }
        return y;
    }
};

Vector operator+(Vector a, const Vector& b) {
    for (size_t i = 0; i < a.size(); ++i) a[i] += b[i];
    return a;
}

/// No element is near zero, so an error in any column shows.
Vector probe(size_t size) {
    std::minstd_rand random(size);
    std::uniform_real_distribution<double> magnitude(0.5, 1);
    Vector x(size);
    for (double& element : x) element = random() % 2 == 0 ? magnitude(random) : -magnitude(random);
    return x;
}

double largest_difference(const Vector& a, const Vector& b) {
    double largest = 0;
    for (size_t i = 0; i < a.size(); ++i) {
        if (!std::isfinite(a[i] - b[i])) return INFINITY;
        largest = std::max(largest, std::abs(a[i] - b[i]));
    }
    return largest;
}

/// The symmetric matrix whose lower triangle is given, times x.
template <class T>
Vector symmetric_times(const T* data, size_t n, const Vector& x) {
    return Matrix<T>{data, n, n, Part::lower} * x +
           Matrix<T>{data, n, n, Part::strictly_lower}.transposed_times(x);
}

template <class T>
bool has_same_upper_triangle(size_t n, const T* after, const T* before) {
    bool is_same = true;
#pragma omp parallel for schedule(dynamic, 16) reduction(&& : is_same)
    for (size_t j = 0; j < n; ++j) {
        is_same = is_same && std::equal(after + j * n, after + j * n + j, before + j * n);
    }
    return is_same;
}

template <class T>
double gemm_residual(size_t m, size_t n, size_t k, const T* a, const T* b, const T* c, const T* c_before) {
    const Vector x = probe(n);
    return largest_difference(
        Matrix<T>{c, m, n} * x + Matrix<T>{a, m, k} * Matrix<T>{b, n, k}.transposed_times(x),
        Matrix<T>{c_before, m, n} * x);
}

template <class T>
double syrk_residual(size_t n, const T* a, const T* c, const T* c_before) {
    if (!has_same_upper_triangle(n, c, c_before)) return INFINITY;
    const Vector x = probe(n);
    const Matrix<T> factor{a, n, n};
    return largest_difference(symmetric_times(c, n, x) + factor * factor.transposed_times(x),
                              symmetric_times(c_before, n, x));
}

template <class T>
double trsm_residual(size_t n, const T* l, const T* b, const T* b_before) {
    const Vector x = probe(n);
    return largest_difference(Matrix<T>{b, n, n} * Matrix<T>{l, n, n, Part::lower}.transposed_times(x),
                              Matrix<T>{b_before, n, n} * x);
}

template <class T>
double potrf_residual(size_t n, const T* a, const T* a_before) {
    if (!has_same_upper_triangle(n, a, a_before)) return INFINITY;
    const Vector x = probe(n);
    const Matrix<T> factor{a, n, n, Part::lower};
    return largest_difference(factor * factor.transposed_times(x), symmetric_times(a_before, n, x));
}

}  // namespace

#define PERFCAL_DEFINE(prefix, T)                                                                         \
    double prefix##gemm_check(int m, int n, int k, const T* a, const T* b, const T* c, const T* before) { \
        return gemm_residual(m, n, k, a, b, c, before);                                                   \
    }                                                                                                     \
    double prefix##syrk_check(int n, const T* a, const T* c, const T* before) {                           \
        return syrk_residual(n, a, c, before);                                                            \
    }                                                                                                     \
    double prefix##trsm_check(int n, const T* l, const T* b, const T* before) {                           \
        return trsm_residual(n, l, b, before);                                                            \
    }                                                                                                     \
    double prefix##potrf_check(int n, const T* a, const T* before) {                                      \
        return potrf_residual(n, a, before);                                                              \
    }

extern "C" {
PERFCAL_DEFINE(s, float)
PERFCAL_DEFINE(d, double)
}
