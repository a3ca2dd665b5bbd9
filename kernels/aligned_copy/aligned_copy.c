#include <stdint.h>

#include "structs.h"

void aligned_copy(int64_t len, const Bytes3* in3, Bytes3* out3, const Bytes8* in8, Bytes8* out8,
                  const Bytes12* in12, Bytes12* out12, const Bytes16* in16, Bytes16* out16,
                  const Bytes32* in32, Bytes32* out32) {
#pragma omp parallel for schedule(static) if (len > 4096)
    for (int64_t i = 0; i < len; ++i) {
        out3[i] = in3[i];
        out8[i] = in8[i];
        out12[i] = in12[i];
        out16[i] = in16[i];
        out32[i] = in32[i];
    }
}
