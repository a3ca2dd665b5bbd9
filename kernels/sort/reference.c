#include <stdint.h>
#include <stdlib.h>

static int ascending(const void* a, const void* b) {
    return (*(const float*)a > *(const float*)b) - (*(const float*)a < *(const float*)b);
}

void sort_reference(int64_t len, const float* in, float* out) {
    for (int64_t i = 0; i < len; ++i) out[i] = in[i];
#pragma omp parallel for
    for (int64_t start = 0; start < len; start += 1024) {
        qsort(out + start, len - start < 1024 ? len - start : 1024, sizeof *out, ascending);
    }
}
