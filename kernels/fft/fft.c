#include <math.h>
#include <stddef.h>

enum { points = 512, half = points / 2, stages = 9 };

// The factor of each butterfly in each stage, so that a stage reads them in order.
static float cosines[stages][half];
static float sines[stages][half];

__attribute__((constructor)) static void make_factors(void) {
    for (int stage = 0; stage < stages; ++stage) {
        for (int i = 0; i < half; ++i) {
            const double angle = -M_PI * (i % (1 << stage)) / (1 << stage);
            cosines[stage][i] = (float)cos(angle);
            sines[stage][i] = (float)sin(angle);
        }
    }
}

// Stockham's order needs no bit reversal. Real and imaginary parts lie apart, so that the loops are
// vectorised.
static void transform(const float* restrict in, float* restrict out) {
    float parts[2][2][points];
    for (ptrdiff_t i = 0; i < points; ++i) {
        parts[0][0][i] = in[2 * i];
        parts[0][1][i] = in[2 * i + 1];
    }
#pragma GCC unroll 9
    for (int stage = 0; stage < stages; ++stage) {
        const int span = 1 << stage;
        float(*from)[points] = parts[stage % 2];
        float(*to)[points] = parts[1 - stage % 2];
        for (int start = 0; start < half; start += span) {
            for (int i = start; i < start + span; ++i) {
                const float real =
                    cosines[stage][i] * from[0][half + i] - sines[stage][i] * from[1][half + i];
                const float imaginary =
                    cosines[stage][i] * from[1][half + i] + sines[stage][i] * from[0][half + i];
                to[0][start + i] = from[0][i] + real;
                to[1][start + i] = from[1][i] + imaginary;
                to[0][start + i + span] = from[0][i] - real;
                to[1][start + i + span] = from[1][i] - imaginary;
            }
        }
    }
    for (ptrdiff_t i = 0; i < points; ++i) {
        out[2 * i] = parts[stages % 2][0][i];
        out[2 * i + 1] = parts[stages % 2][1][i];
    }
}

void fft(int n, const float* restrict in, float* restrict out) {
#pragma omp parallel for schedule(static) if (n > 8)
    for (ptrdiff_t row = 0; row < n; ++row) transform(in + row * 2 * points, out + row * 2 * points);
}
