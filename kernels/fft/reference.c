#include <complex.h>
#include <math.h>
#include <stddef.h>

enum { points = 512 };

// Splits into the even and the odd inputs, in double precision. `roots` are the first half of those of unity.
static void transform(ptrdiff_t count, const float complex* in, const double complex* roots,
                      double complex* out) {
    const ptrdiff_t stride = points / count;
    if (count == 1) {
        out[0] = in[0];
        return;
    }
    transform(count / 2, in, roots, out);
    transform(count / 2, in + stride, roots, out + count / 2);
    for (ptrdiff_t k = 0; k < count / 2; ++k) {
        const double complex odd = roots[k * stride] * out[count / 2 + k];
        out[count / 2 + k] = out[k] - odd;
        out[k] += odd;
    }
}

void fft_reference(int n, const float complex* in, float complex* out) {
    double complex roots[points / 2];
    for (int k = 0; k < points / 2; ++k) roots[k] = cexp(-2 * M_PI * I * k / points);
#pragma omp parallel for
    for (ptrdiff_t row = 0; row < n; ++row) {
        double complex exact[points];
        transform(points, in + row * points, roots, exact);
        for (int k = 0; k < points; ++k) out[row * points + k] = (float complex)exact[k];
    }
}
