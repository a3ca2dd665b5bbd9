#include <stdint.h>

static void copy_bytes(int64_t count, const uint8_t* in, uint8_t* out) {
    for (int64_t i = 0; i < count; ++i) out[i] = in[i];
}

void aligned_copy_reference(int64_t len, const uint8_t* in3, uint8_t* out3, const uint8_t* in8, uint8_t* out8,
                            const uint8_t* in12, uint8_t* out12, const uint8_t* in16, uint8_t* out16,
                            const uint8_t* in32, uint8_t* out32) {
    copy_bytes(3 * len, in3, out3);
    copy_bytes(8 * len, in8, out8);
    copy_bytes(12 * len, in12, out12);
    copy_bytes(16 * len, in16, out16);
    copy_bytes(32 * len, in32, out32);
}
