#include <stddef.h>

void stencil_reference(int n, float centre, float side, const float* in, float* out) {
    const ptrdiff_t pitch = n + 2;
#pragma omp parallel for
    for (ptrdiff_t y = 0; y < n; ++y) {
        for (ptrdiff_t x = 0; x < n; ++x) {
            const float* point = in + (y + 1) * pitch + x + 1;
            const double around = (double)point[-pitch] + point[pitch] + point[-1] + point[1];
            out[y * n + x] = (float)((double)centre * *point + side * around);
        }
    }
}
