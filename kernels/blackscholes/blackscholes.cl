#include "normal_tail.h"

float4 normal_cdf(float4 d) {
    const float4 t = NORMAL_TAIL_T(fabs(d));
    const float4 tail = exp(-0.5f * d * d) * NORMAL_TAIL(t);
    return d > 0.0f ? 1.0f - tail : tail;
}

// Four options a work-item: CPU drivers have vector maths, but do not vectorise calls across work-items.
__kernel void blackscholes(long len, float rate, float volatility, __global const float* restrict spot,
                           __global const float* restrict strike, __global const float* restrict years,
                           __global float* restrict call, __global float* restrict put) {
    if (4 * get_global_id(0) >= len) return;
    const long i = min(4 * (long)get_global_id(0), len - 4);  // the last four may overlap those before
    const float4 spots = vload4(0, spot + i);
    const float4 terms = vload4(0, years + i);
    const float4 deviation = volatility * sqrt(terms);
    const float4 discounted = vload4(0, strike + i) * exp(-rate * terms);
    const float4 d1 = log(spots / discounted) / deviation + 0.5f * deviation;
    const float4 prices = spots * normal_cdf(d1) - discounted * normal_cdf(d1 - deviation);
    vstore4(prices, 0, call + i);
    vstore4(prices - spots + discounted, 0, put + i);
}
