#include <stdint.h>

static void triad_chunk(int64_t len, double s, const double* b, const double* c, double* a) {
#pragma omp simd
    for (int64_t i = 0; i < len; ++i) a[i] = b[i] + s * c[i];
}

void triad(int64_t len, double s, const double* b, const double* c, double* a) {
    if (len <= CHUNK) {  // too little to be worth a parallel region
        triad_chunk(len, s, b, c, a);
        return;
    }
#pragma omp parallel for schedule(static)
    for (int64_t at = 0; at < len; at += CHUNK) {
        triad_chunk(len - at < CHUNK ? len - at : CHUNK, s, b + at, c + at, a + at);
    }
}
