#include <stdint.h>

// LANES independent sums fill several vector registers, which hides the latency of each addition.
static float dot_chunk(int64_t len, const float* x, const float* y) {
    float lanes[LANES] = {0};
    int64_t i = 0;
    for (; i + LANES <= len; i += LANES) {
        for (int lane = 0; lane < LANES; ++lane) lanes[lane] += x[i + lane] * y[i + lane];
    }
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (int lane = 0; lane < LANES; ++lane) total += lanes[lane];
    for (; i < len; ++i) total += x[i] * y[i];
    return total;
}

void dot(int64_t len, const float* x, const float* y, float* sum) {
    if (len <= CHUNK) {  // too little to be worth a parallel region
        *sum += dot_chunk(len, x, y);
        return;
    }
    double total = *sum;
#pragma omp parallel for schedule(static) reduction(+ : total)
    for (int64_t at = 0; at < len; at += CHUNK) {
        total += dot_chunk(len - at < CHUNK ? len - at : CHUNK, x + at, y + at);
    }
    *sum = (float)total;
}
