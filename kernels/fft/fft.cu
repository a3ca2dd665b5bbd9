#include "../common/gpu.h"

#ifdef __OPENCL_VERSION__
#define cospif cospi
#define sinpif sinpi
#endif

#define POINTS 512
#define HALF (POINTS / 2)

// A group makes one transform. Stockham's order needs no bit reversal, and two buffers that take turns.
KERNEL(BLOCK) fft(int n, GLOBAL const float2* RESTRICT in, GLOBAL float2* RESTRICT out) {
    SHARED float2 data[2][POINTS];
    const size_t row = (size_t)GROUP_X * POINTS;
    for (int i = THREAD; i < POINTS; i += BLOCK) data[0][i] = in[row + i];
    int from = 0;
    for (int span = 1; span < POINTS; span *= 2, from = 1 - from) {
        BARRIER();
        for (int i = THREAD; i < HALF; i += BLOCK) {
            const int k = i & (span - 1);
            const float cosine = cospif((float)k / span);
            const float sine = -sinpif((float)k / span);
            const float2 even = data[from][i];
            const float2 odd = data[from][HALF + i];
            const float real = cosine * odd.x - sine * odd.y;
            const float imaginary = cosine * odd.y + sine * odd.x;
            const float2 sum = {even.x + real, even.y + imaginary};
            const float2 difference = {even.x - real, even.y - imaginary};
            data[1 - from][2 * i - k] = sum;
            data[1 - from][2 * i - k + span] = difference;
        }
    }
    BARRIER();
    for (int i = THREAD; i < POINTS; i += BLOCK) out[row + i] = data[from][i];
}
