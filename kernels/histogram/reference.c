#include <stdint.h>

// The fill is from 0 to 99; this spreads it over every bin.
void histogram_init(int64_t len, uint8_t* values, const uint32_t* bins) {
    (void)bins;
    for (int64_t i = 0; i + 1 < len; ++i) values[i] = (uint8_t)(values[i] + 100 * values[i + 1]);
}

void histogram_reference(int64_t len, const uint8_t* values, uint32_t* bins) {
    for (int64_t i = 0; i < len; ++i) ++bins[values[i]];
}
