// A texel's centre is half a step from its corner.
__kernel void resample(int n, __read_only image2d_t in, sampler_t sampler, __global float* out) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const float2 place = {0.75f * x + 0.25f * y - 1.5f, 1.25f * y - 0.25f * x + 0.5f};
    if (x < n && y < n) out[(size_t)y * n + x] = read_imagef(in, sampler, place).x;
}
