// Each thread has ITEMS elements in flight, a block apart, so that every access is coalesced.
__global__ void __launch_bounds__(BLOCK) triad(long long len, double s, const double* __restrict__ b,
                                               const double* __restrict__ c, double* __restrict__ a) {
    const long long start = 1LL * blockIdx.x * BLOCK * ITEMS;
    if (start + BLOCK * ITEMS <= len) {
        const long long first = start + threadIdx.x;
#pragma unroll
        for (int i = 0; i < BLOCK * ITEMS; i += BLOCK) a[first + i] = b[first + i] + s * c[first + i];
    } else {
        for (long long i = start + threadIdx.x; i < len; i += BLOCK) a[i] = b[i] + s * c[i];
    }
}
