// OpenCL 1.2 has no atomic addition of floats. This takes the sum out, adds to it and puts it back, and
// picks up whatever another group left there meanwhile. Unlike compare-and-swap, it never starts over.
void add_atomically(volatile __global float* sum, float value) {
    while (value != 0) value = atomic_xchg(sum, value + atomic_xchg(sum, 0.0f));
}

__kernel void dot_product(long len, __global const float* restrict x, __global const float* restrict y,
                          __global float* sum) {
    const int id = get_local_id(0);
    const long start = get_group_id(0) * 4 * BLOCK * ITEMS;
    float4 own = 0;
    if (start + 4 * BLOCK * ITEMS <= len) {
        __global const float4* x4 = (__global const float4*)(x + start);
        __global const float4* y4 = (__global const float4*)(y + start);
#pragma unroll
        for (int item = 0; item < ITEMS; ++item) own += x4[item * BLOCK + id] * y4[item * BLOCK + id];
    } else {
        for (long i = start + id; i < len; i += BLOCK) own.x += x[i] * y[i];
    }

    __local float partial[BLOCK];
    partial[id] = own.x + own.y + own.z + own.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < 16) {
        for (int i = id + 16; i < BLOCK; i += 16) partial[id] += partial[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) {
        float total = 0;
        for (int i = 0; i < 16; ++i) total += partial[i];
        add_atomically(sum, total);
    }
}
