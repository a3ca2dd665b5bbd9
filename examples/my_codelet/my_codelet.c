#include <stdint.h>

// What the right answer is. Keep it plain, and more precise than the variants.
void reference(int64_t len, float a, const float* x, float* y) {
    for (int64_t i = 0; i < len; ++i) y[i] = (float)((double)a * x[i] + y[i]);
}

// OpenMP has one thread on the device `cpu`, and one for each core on `cpu-all`.
void compute(int64_t len, float a, const float* x, float* y) {
#pragma omp parallel for simd if (parallel : len > 32768)
    for (int64_t i = 0; i < len; ++i) y[i] = a * x[i] + y[i];
}
