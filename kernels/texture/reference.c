#include <math.h>
#include <stddef.h>

static double texel(int n, const float* image, double x, double y) {
    const ptrdiff_t column = x < 0 ? 0 : x >= n ? n - 1 : (ptrdiff_t)x;
    const ptrdiff_t row = y < 0 ? 0 : y >= n ? n - 1 : (ptrdiff_t)y;
    return image[row * n + column];
}

void texture_reference(int n, const float* in, float* out) {
#pragma omp parallel for
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) {
            const double u = 0.75 * x + 0.25 * y - 2;
            const double v = 1.25 * y - 0.25 * x;
            const double left = floor(u);
            const double top = floor(v);
            const double above =
                (left + 1 - u) * texel(n, in, left, top) + (u - left) * texel(n, in, left + 1, top);
            const double below =
                (left + 1 - u) * texel(n, in, left, top + 1) + (u - left) * texel(n, in, left + 1, top + 1);
            out[(ptrdiff_t)y * n + x] = (float)((top + 1 - v) * above + (v - top) * below);
        }
    }
}
