#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { segment = 1024 };

// From both ends at once: neither end can run out of a half, so no step needs a branch.
static void merge(const float* restrict from, float* restrict to, ptrdiff_t half) {
    ptrdiff_t left = 0;
    ptrdiff_t right = half;
    ptrdiff_t last_left = half - 1;
    ptrdiff_t last_right = 2 * half - 1;
    for (ptrdiff_t i = 0; i < half; ++i) {
        const int takes_left = from[left] <= from[right];
        to[i] = from[takes_left ? left : right];
        left += takes_left;
        right += !takes_left;
        const int takes_right = from[last_left] <= from[last_right];
        to[2 * half - 1 - i] = from[takes_right ? last_right : last_left];
        last_right -= takes_right;
        last_left -= !takes_right;
    }
}

void sort(int64_t len, const float* in, float* out) {
#pragma omp parallel for schedule(static) if (len > 2048)
    for (int64_t start = 0; start < len; start += segment) {
        float keys[2][segment];
        int side = 0;
        for (int i = 0; i < segment; ++i) keys[0][i] = start + i < len ? in[start + i] : INFINITY;
        for (ptrdiff_t half = 1; half < segment; half *= 2, side ^= 1) {
            for (ptrdiff_t at = 0; at < segment; at += 2 * half)
                merge(keys[side] + at, keys[side ^ 1] + at, half);
        }
        for (int i = 0; i < segment && start + i < len; ++i) out[start + i] = keys[side][i];
    }
}
