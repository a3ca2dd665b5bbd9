// LANES neighbouring work-items share a row, and join their sums in local memory.
__kernel void spmv(int rows, __global const int* restrict starts, __global const int* restrict columns,
                   __global const float* restrict values, __global const float* restrict x,
                   __global float* restrict y) {
    __local float sums[BLOCK];
    const int id = get_local_id(0);
    const int row = get_global_id(0) / LANES;
    const int end = row < rows ? starts[row + 1] : 0;
    float sum = 0;
    for (int i = (row < rows ? starts[row] : 0) + id % LANES; i < end; i += LANES) {
        sum += values[i] * x[columns[i]];
    }
    sums[id] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row >= rows || id % LANES != 0) return;
    for (int lane = 1; lane < LANES; ++lane) sum += sums[id + lane];
    y[row] = sum;
}
