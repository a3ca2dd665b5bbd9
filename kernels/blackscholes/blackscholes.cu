#include "normal_tail.h"

// The hardware's approximate exp, log and division are enough here, and leave the kernel bound by memory.
__device__ float normal_cdf(float d) {
    const float t = NORMAL_TAIL_T(fabsf(d));
    const float tail = __expf(-0.5f * d * d) * NORMAL_TAIL(t);
    return d > 0 ? 1 - tail : tail;
}

__global__ void __launch_bounds__(BLOCK)
    blackscholes(long long len, float rate, float volatility, const float* __restrict__ spot,
                 const float* __restrict__ strike, const float* __restrict__ years, float* __restrict__ call,
                 float* __restrict__ put) {
#pragma unroll
    for (int item = 0; item < ITEMS; ++item) {
        // Threads past the end repeat the last option, so that no branch keeps the loads apart.
        const long long i = min((1LL * blockIdx.x * ITEMS + item) * BLOCK + threadIdx.x, len - 1);
        const float deviation = volatility * years[i] * rsqrtf(years[i]);
        const float discounted = strike[i] * __expf(-rate * years[i]);
        const float d1 = __fdividef(__logf(__fdividef(spot[i], discounted)), deviation) + 0.5f * deviation;
        const float price = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - deviation);
        call[i] = price;
        put[i] = price - spot[i] + discounted;
    }
}
