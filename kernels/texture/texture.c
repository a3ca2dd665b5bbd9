#include <stddef.h>

static inline ptrdiff_t clamped(int place, int n) {
    return place < 0 ? 0 : place < n ? place : n - 1;
}

// Coordinates are in quarters of a texel.
void resample(int n, const float* restrict in, float* restrict out) {
#pragma omp parallel for schedule(static) if (n > 64)
    for (int y = 0; y < n; ++y) {
        for (int x = 0; x < n; ++x) {
            const int u = 3 * x + y - 8;
            const int v = 5 * y - x;
            const ptrdiff_t left = clamped(u >> 2, n);
            const ptrdiff_t right = clamped((u >> 2) + 1, n);
            const float* top = in + clamped(v >> 2, n) * n;
            const float* bottom = in + clamped((v >> 2) + 1, n) * n;
            const float across = 0.25F * (float)(u & 3);
            const float above = top[left] + across * (top[right] - top[left]);
            const float below = bottom[left] + across * (bottom[right] - bottom[left]);
            out[(ptrdiff_t)y * n + x] = above + 0.25F * (float)(v & 3) * (below - above);
        }
    }
}
