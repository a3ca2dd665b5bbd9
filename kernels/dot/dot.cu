#include "../common/pack.h"

__device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance /= 2) {
        value += __shfl_down_sync(0xffffffff, value, distance);
    }
    return value;
}

// Each block reads its share VECTOR floats at a time and adds one number to the result.
__global__ void __launch_bounds__(BLOCK)
    dot(long long len, const float* __restrict__ x, const float* __restrict__ y, float* sum) {
    const long long start = 1LL * VECTOR * blockIdx.x * BLOCK * ITEMS;
    float own = 0;
    if (start + VECTOR * BLOCK * ITEMS <= len) {
#pragma unroll
        for (int item = 0; item < ITEMS; ++item) {
            const Pack a = reinterpret_cast<const Pack*>(x + start)[item * BLOCK + threadIdx.x];
            const Pack b = reinterpret_cast<const Pack*>(y + start)[item * BLOCK + threadIdx.x];
            for (int v = 0; v < VECTOR; ++v) own += a.item[v] * b.item[v];
        }
    } else {
        for (long long i = start + threadIdx.x; i < len; i += BLOCK) own += x[i] * y[i];
    }

    __shared__ float of_warp[BLOCK / 32];
    own = warp_sum(own);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = own;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    own = warp_sum(threadIdx.x < BLOCK / 32 ? of_warp[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(sum, own);
}
