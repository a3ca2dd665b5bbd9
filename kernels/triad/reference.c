#include <stdint.h>

void triad_reference(int64_t len, double s, const double* b, const double* c, double* a) {
#pragma omp parallel for
    for (int64_t i = 0; i < len; ++i) a[i] = b[i] + s * c[i];
}
