// A tile is turned in shared memory, so that reads and writes are both coalesced.
__global__ void __launch_bounds__(TILE* ROWS)
    transpose(int n, const float* __restrict__ in, float* __restrict__ out) {
    __shared__ float tile[TILE][TILE + 1];  // the extra column keeps a column's elements in different banks
    const int left = blockIdx.y * TILE;
    const int top = blockIdx.x * TILE;
    const int x = threadIdx.x;
#pragma unroll
    for (int step = 0; step < TILE; step += ROWS) {
        const int y = step + threadIdx.y;
        if (left + x < n && top + y < n) tile[y][x] = in[size_t(top + y) * n + left + x];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < TILE; step += ROWS) {
        const int y = step + threadIdx.y;
        if (top + x < n && left + y < n) out[size_t(left + y) * n + top + x] = tile[x][y];
    }
}
