#include <stdint.h>

void scan_reference(int64_t len, const uint32_t* in, uint32_t* out) {
    for (int64_t i = 0; i < len; ++i) out[i] = in[i] + (i % 1024 == 0 ? 0 : out[i - 1]);
}
