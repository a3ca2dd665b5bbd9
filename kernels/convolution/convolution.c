#include <stddef.h>

enum { taps = 7 };

// One row of the filter at a time, so that its weights stay in registers.
void convolution(int n, const float* restrict filter, const float* restrict in, float* restrict out) {
#pragma omp parallel for schedule(static) if (n > 64)
    for (ptrdiff_t y = 0; y < n; ++y) {
        float* result = out + y * n;
        for (int x = 0; x < n; ++x) result[x] = 0;
        for (ptrdiff_t dy = 0; dy < taps; ++dy) {
            const float* row = in + (y + dy) * (n + taps - 1);
            const float* weights = filter + dy * taps;
#pragma omp simd
            for (int x = 0; x < n; ++x) {
                float sum = result[x];
                for (int dx = 0; dx < taps; ++dx) sum += weights[dx] * row[x + dx];
                result[x] = sum;
            }
        }
    }
}
