// Only those whose width is a power of two are aligned to it, so that a compiler may move them whole.
typedef struct {
    unsigned char parts[3];
} Bytes3;
typedef struct __attribute__((aligned(8))) {
    unsigned short parts[4];
} Bytes8;
typedef struct {
    unsigned parts[3];
} Bytes12;
typedef struct __attribute__((aligned(16))) {
    unsigned parts[4];
} Bytes16;
typedef struct __attribute__((aligned(32))) {
    unsigned parts[8];
} Bytes32;
