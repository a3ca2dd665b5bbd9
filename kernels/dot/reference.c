#include <stdint.h>

void dot_reference(int64_t len, const float* x, const float* y, float* sum) {
    double total = *sum;
#pragma omp parallel for reduction(+ : total)
    for (int64_t i = 0; i < len; ++i) total += (double)x[i] * y[i];
    *sum = (float)total;
}
