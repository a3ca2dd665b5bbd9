// Fused multiply-adds on registers alone, as fast as the processor can issue them.

#include <stdint.h>

#if defined(__AVX512F__) && !defined(NARROW)
#define WIDTH 8
#elif defined(__AVX__)
#define WIDTH 4
#else
#define WIDTH 2
#endif

// Enough independent sums to hide the latency of every pipe, and few enough to stay in registers.
#ifdef __aarch64__
#define CHAINS 24
#else
#define CHAINS 12
#endif

enum { lanes = 96, steps = 4096 };

typedef double Vector __attribute__((vector_size(WIDTH * sizeof(double))));

static double run_chains(double first, double factor, double step) {
    Vector sums[CHAINS];
    for (int chain = 0; chain < CHAINS; ++chain) {
        for (int i = 0; i < WIDTH; ++i) sums[chain][i] = first + chain * WIDTH + i;
    }
    for (int done = 0; done < steps; ++done) {
#pragma GCC unroll 24
        for (int chain = 0; chain < CHAINS; ++chain) sums[chain] = sums[chain] * factor + step;
    }
    double total = 0;
    for (int chain = 0; chain < CHAINS; ++chain) {
        for (int i = 0; i < WIDTH; ++i) total += sums[chain][i];
    }
    return total;
}

void fma_loop(int64_t len, double factor, double step, double* totals) {
#pragma omp parallel for schedule(dynamic, 8)
    for (int64_t i = 0; i < len; ++i) {
        double total = 0;
        for (int64_t lane = 0; lane < lanes; lane += (int64_t)CHAINS * WIDTH)
            total += run_chains((double)(i + lane), factor, step);
        totals[i] = total;
    }
}

// For a factor of one, which the compiler cannot know of above.
void fma_loop_reference(int64_t len, double factor, double step, double* totals) {
    for (int64_t i = 0; i < len; ++i)
        totals[i] = factor * lanes * ((double)i + (lanes - 1) / 2.0 + steps * step);
}
