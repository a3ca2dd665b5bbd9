// Additions that each wait for the last, and so take one cycle each. The step is in a register, as some cores
// add a constant in no time at all.

#include <stdint.h>

void add_chain(int64_t len, uint64_t step, uint64_t* sum) {
    uint64_t total = 0;
#pragma GCC unroll 64
    for (int64_t i = 0; i < len; ++i) {
        total += step;
        __asm__ volatile("" : "+r"(total));
    }
    *sum = total;
}

void add_chain_reference(int64_t len, uint64_t step, uint64_t* sum) {
    *sum = (uint64_t)len * step;
}
