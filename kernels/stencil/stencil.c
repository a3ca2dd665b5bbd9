#include <stddef.h>

static inline void update_row(int n, int y, int left, float centre, float side, const float* in, float* out) {
    const float* above = in + (size_t)y * (n + 2) + 1;
    const float* row = above + n + 2;
    const float* below = row + n + 2;
    float* result = out + (size_t)y * n;
    const int right = n - left < STRIP ? n : left + STRIP;
#pragma omp simd
    for (int x = left; x < right; ++x) {
        result[x] = centre * row[x] + side * (above[x] + below[x] + row[x - 1] + row[x + 1]);
    }
}

// Works in blocks BAND rows high, and narrow enough for three rows to stay in cache.
void stencil(int n, float centre, float side, const float* in, float* out) {
#pragma omp parallel for collapse(2) schedule(static) if (n > 128)
    for (int top = 0; top < n; top += BAND) {
        for (int left = 0; left < n; left += STRIP) {
            for (int y = top; y < top + BAND && y < n; ++y) update_row(n, y, left, centre, side, in, out);
        }
    }
}
