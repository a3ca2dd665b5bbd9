#include <stdint.h>

void histogram(int64_t len, const uint8_t* values, uint32_t* bins) {
#pragma omp parallel if (len > 32768)
    {
        uint32_t own[256] = {0};
#pragma omp for schedule(static) nowait
        for (int64_t i = 0; i < len; ++i) ++own[values[i]];
        for (int bin = 0; bin < 256; ++bin) {
#pragma omp atomic
            bins[bin] += own[bin];
        }
    }
}
