#include <stddef.h>

void convolution_reference(int n, const float* filter, const float* in, float* out) {
    const ptrdiff_t pitch = n + 6;
#pragma omp parallel for
    for (ptrdiff_t y = 0; y < n; ++y) {
        for (ptrdiff_t x = 0; x < n; ++x) {
            double sum = 0;
            for (ptrdiff_t dy = 0; dy < 7; ++dy) {
                for (ptrdiff_t dx = 0; dx < 7; ++dx)
                    sum += (double)filter[dy * 7 + dx] * in[(y + dy) * pitch + x + dx];
            }
            out[y * n + x] = (float)sum;
        }
    }
}
