// C = A^T B in double precision, rounded once to the output's type. Matrices are column-major.

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/small_float.h"

namespace {

template <class Input, class Output>
void multiply_transposed(size_t m, size_t n, size_t k, const void* a, const void* b, void* c) {
    const std::vector<double> left(static_cast<const Input*>(a), static_cast<const Input*>(a) + k * m);
    const std::vector<double> right(static_cast<const Input*>(b), static_cast<const Input*>(b) + k * n);
#pragma omp parallel for
    for (size_t j = 0; j < n; ++j) {
        for (size_t i = 0; i < m; ++i) {
            const double* column = left.data() + i * k;
            static_cast<Output*>(c)[j * m + i] =
                static_cast<Output>(std::transform_reduce(column, column + k, right.data() + j * k, 0.0));
        }
    }
}

}  // namespace

#define PERFCAL_DEFINE(name, ...)                                                       \
    void name##_reference(int m, int n, int k, const void* a, const void* b, void* c) { \
        multiply_transposed<__VA_ARGS__>(m, n, k, a, b, c);                             \
    }

extern "C" {
PERFCAL_DEFINE(gemm_tf32, float, float)
PERFCAL_DEFINE(gemm_fp16, perfcal::Half, perfcal::Half)
PERFCAL_DEFINE(gemm_bf16, perfcal::Bfloat16, perfcal::Bfloat16)
PERFCAL_DEFINE(gemm_fp8, perfcal::Float8E4M3, perfcal::Bfloat16)
PERFCAL_DEFINE(gemm_int8, int8_t, int32_t)
}
