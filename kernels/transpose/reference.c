#include <stddef.h>

void transpose_reference(int n, const float* in, float* out) {
    // A band of eight rows uses more of each cache line that it reads.
#pragma omp parallel for
    for (int band = 0; band < n; band += 8) {
        for (int x = 0; x < n; ++x) {
            for (int y = band; y < band + 8 && y < n; ++y) out[(size_t)y * n + x] = in[(size_t)x * n + y];
        }
    }
}
