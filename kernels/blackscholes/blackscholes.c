#include <math.h>
#include <stdint.h>

#include "normal_tail.h"

// Not every C library has vector forms of exp and log, so these are inline and free of branches.

typedef union {
    float real;
    int32_t bits;
} Word;

// For x <= 0: 2^k from the exponent's bits, times a Taylor series in the remainder.
static inline float exp_negative(float x) {
    const int32_t k = (int32_t)(x * (float)M_LOG2E - 0.5F);
    const float r = x - (float)k * (float)M_LN2;
    const Word power = {.bits = (k > -127 ? k + 127 : 0) << 23};
    return power.real *
           (1 + r * (1 + r * (1 / 2.F + r * (1 / 6.F + r * (1 / 24.F + r * (1 / 120.F + r * (1 / 720.F)))))));
}

// For x > 0: x = 2^k m with m within a factor sqrt(2) of 1, and log m = 2 atanh((m - 1) / (m + 1)).
static inline float log_positive(float x) {
    const Word word = {x};
    const Word lowest = {(float)M_SQRT1_2};
    const int32_t k = (word.bits - lowest.bits) >> 23;
    const Word m = {.bits = word.bits - k * (1 << 23)};
    const float s = (m.real - 1) / (m.real + 1);
    const float square = s * s;
    return (float)k * (float)M_LN2 + s * (2 + square * (2 / 3.F + square * (2 / 5.F + square * (2 / 7.F))));
}

static inline float normal_cdf(float d) {
    const float t = NORMAL_TAIL_T(fabsf(d));
    const float tail = exp_negative(-d * d / 2) * NORMAL_TAIL(t);
    return d > 0 ? 1 - tail : tail;
}

void blackscholes(int64_t len, float rate, float volatility, const float* spot, const float* strike,
                  const float* years, float* call, float* put) {
#pragma omp parallel for simd simdlen(WIDTH) schedule(static) if (parallel : len > 4096)
    for (int64_t i = 0; i < len; ++i) {
        const float deviation = volatility * sqrtf(years[i]);
        const float discounted = strike[i] * exp_negative(-rate * years[i]);
        const float d1 = log_positive(spot[i] / discounted) / deviation + deviation / 2;
        const float price = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - deviation);
        call[i] = price;
        put[i] = price - spot[i] + discounted;
    }
}
