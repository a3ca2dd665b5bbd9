#include "../common/pack.h"

// OpenCL 1.2 has no atomic addition of floats. This takes the sum out, adds to it and puts it back, and
// picks up whatever another group left there meanwhile. Unlike compare-and-swap, it never starts over.
void add_atomically(volatile __global float* sum, float value) {
    while (value != 0) value = atomic_xchg(sum, value + atomic_xchg(sum, 0.0f));
}

__kernel void dot_product(long len, __global const float* restrict x, __global const float* restrict y,
                          __global float* sum) {
    const int id = get_local_id(0);
    const long start = get_group_id(0) * VECTOR * BLOCK * ITEMS;
    float own = 0;
    if (start + VECTOR * BLOCK * ITEMS <= len) {
#pragma unroll
        for (int item = 0; item < ITEMS; ++item) {
            const Pack a = ((__global const Pack*)(x + start))[item * BLOCK + id];
            const Pack b = ((__global const Pack*)(y + start))[item * BLOCK + id];
            for (int v = 0; v < VECTOR; ++v) own += a.item[v] * b.item[v];
        }
    } else {
        for (long i = start + id; i < len; i += BLOCK) own += x[i] * y[i];
    }

    __local float partial[BLOCK];
    partial[id] = own;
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
