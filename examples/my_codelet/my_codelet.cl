__kernel void compute(long len, float a, __global const float* x, __global float* y) {
    const long i = get_global_id(0);
    if (i < len) y[i] = a * x[i] + y[i];
}
