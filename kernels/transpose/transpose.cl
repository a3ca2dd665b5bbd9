// A tile is turned in local memory, so that reads and writes are both contiguous.
__kernel void transpose(int n, __global const float* restrict in, __global float* restrict out) {
    __local float tile[TILE][TILE + 1];  // the extra column keeps a column's elements in different banks
    const int2 corner = (int2)(get_group_id(1), get_group_id(0)) * TILE;
    const int2 extent = min((int2)(TILE), n - corner);
    const int x = get_local_id(0);
    in += (size_t)corner.y * n + corner.x;
    out += (size_t)corner.x * n + corner.y;
#pragma unroll
    for (int row = 0; row < TILE / ROWS; ++row) {
        const int y = row * ROWS + get_local_id(1);
        if (x < extent.x && y < extent.y) tile[y][x] = in[y * n + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int row = 0; row < TILE / ROWS; ++row) {
        const int y = row * ROWS + get_local_id(1);
        if (x < extent.y && y < extent.x) out[y * n + x] = tile[x][y];
    }
}
