#include <stdint.h>

void touch_reference(const uint32_t* in, uint32_t* out) {
    for (int i = 0; i < 32; ++i) out[i] = in[i] + 1;
}
