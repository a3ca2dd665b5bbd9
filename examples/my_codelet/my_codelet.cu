__global__ void compute(int64_t len, float a, const float* x, float* y) {
    const int64_t i = int64_t(blockIdx.x) * BLOCK + threadIdx.x;
    if (i < len) y[i] = a * x[i] + y[i];
}
