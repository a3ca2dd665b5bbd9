#include <stdint.h>

enum { segment = 1024 };

void scan(int64_t len, const uint32_t* restrict in, uint32_t* restrict out) {
#pragma omp parallel for schedule(static) if (len > 16384)
    for (int64_t start = 0; start < len; start += segment) {
        const int64_t end = len - start < segment ? len : start + segment;
        uint32_t sum = 0;
        for (int64_t i = start; i < end; ++i) {
            sum += in[i];
            out[i] = sum;
        }
    }
}
