// A texel's centre is half a step from its corner.
__global__ void resample(int n, cudaTextureObject_t in, float* out) {
    const int x = blockIdx.x * WIDTH + threadIdx.x;
    const int y = blockIdx.y * HEIGHT + threadIdx.y;
    if (x < n && y < n)
        out[(size_t)y * n + x] = tex2D<float>(in, 0.75f * x + 0.25f * y - 1.5f, 1.25f * y - 0.25f * x + 0.5f);
}
