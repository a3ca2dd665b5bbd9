#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Whole groups take a path with no bounds test, which CPU drivers can vectorise across work-items.
__kernel void triad(long len, double s, __global const double* restrict b, __global const double* restrict c,
                    __global double* restrict a) {
    const long start = get_group_id(0) * BLOCK * ITEMS;
    const long first = start + get_local_id(0);
    if (start + BLOCK * ITEMS <= len) {
#pragma unroll
        for (int item = 0; item < ITEMS; ++item) {
            const long i = first + item * BLOCK;
            a[i] = b[i] + s * c[i];
        }
    } else {
        for (long i = first; i < len; i += BLOCK) a[i] = b[i] + s * c[i];
    }
}
