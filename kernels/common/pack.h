// VECTOR floats that move in one instruction. Their address must be a multiple of their size.
typedef struct __attribute__((aligned(4 * VECTOR))) {
    float item[VECTOR];
} Pack;
