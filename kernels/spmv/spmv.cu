// LANES neighbouring threads share a row, so that they read its entries together.
__global__ void __launch_bounds__(BLOCK)
    spmv(int rows, const int* __restrict__ starts, const int* __restrict__ columns,
         const float* __restrict__ values, const float* __restrict__ x, float* __restrict__ y) {
    const int row = blockIdx.x * (BLOCK / LANES) + threadIdx.x / LANES;
    const int lane = threadIdx.x % LANES;
    float sum = 0;
    if (row < rows) {
        const int end = starts[row + 1];
        for (int i = starts[row] + lane; i < end; i += LANES) sum += values[i] * x[columns[i]];
    }
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(0xffffffff, sum, distance, LANES);
    }
    if (row < rows && lane == 0) y[row] = sum;
}
