#include <stddef.h>

typedef float Quad __attribute__((vector_size(16), aligned(4)));

static inline void transpose_4x4(const float* in, size_t in_stride, float* out, size_t out_stride) {
    Quad row[4];
    for (int i = 0; i < 4; ++i) row[i] = *(const Quad*)(in + i * in_stride);
    // Interleaving rows two apart, twice over, is a transposition.
    for (int pass = 0; pass < 2; ++pass) {
        const Quad old[4] = {row[0], row[1], row[2], row[3]};
        for (int i = 0; i < 2; ++i) {
            row[2 * i] = (Quad){old[i][0], old[i + 2][0], old[i][1], old[i + 2][1]};
            row[2 * i + 1] = (Quad){old[i][2], old[i + 2][2], old[i][3], old[i + 2][3]};
        }
    }
    for (int i = 0; i < 4; ++i) *(Quad*)(out + i * out_stride) = row[i];
}

// Goes through a small buffer, so that both matrices are walked along their rows. Rows that are a power
// of two apart share cache sets, and would evict each other half used.
static void transpose_tile(size_t n, int height, int width, const float* in, float* out) {
    float turned[WIDTH][HEIGHT];
    for (int y = 0; y + 4 <= height; y += 4) {
        for (int x = 0; x + 4 <= width; x += 4) transpose_4x4(in + y * n + x, n, &turned[x][y], HEIGHT);
    }
    for (int y = 0; y < height; ++y) {
        for (int x = y < height / 4 * 4 ? width / 4 * 4 : 0; x < width; ++x) turned[x][y] = in[y * n + x];
    }
    for (int x = 0; x < width; ++x) {
#pragma omp simd
        for (int y = 0; y < height; ++y) out[x * n + y] = turned[x][y];
    }
}

void transpose(int n, const float* in, float* out) {
#pragma omp parallel for collapse(2) schedule(static) if (n > 128)
    for (int y = 0; y < n; y += HEIGHT) {
        for (int x = 0; x < n; x += WIDTH) {
            transpose_tile(n, n - y < HEIGHT ? n - y : HEIGHT, n - x < WIDTH ? n - x : WIDTH,
                           in + (size_t)y * n + x, out + (size_t)x * n + y);
        }
    }
}
