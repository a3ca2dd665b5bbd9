// C -= A B^T, column-major, in the usual three layers: packed panels, cache blocks and a register tile.

#include <stdlib.h>

#if defined(__AVX512F__)
enum { lanes = 16, tile_columns = 12 };  // 32 vector registers
#elif defined(__AVX__)
enum { lanes = 8, tile_columns = 6 };  // 16 vector registers
#else
enum { lanes = 4, tile_columns = 6 };
#endif
enum { tile_rows = 2 * lanes };

typedef float Vector __attribute__((vector_size(4 * lanes), aligned(4)));

static int least(int a, int b) {
    return a < b ? a : b;
}

// Copies `depth` columns of `width` rows next to each other, with zeros for rows past the matrix's end.
static inline void pack(int width, int valid, int depth, const float* from, size_t stride, float* to) {
    for (int p = 0; p < depth; ++p, from += stride, to += width) {
        if (valid >= width) {
#pragma omp simd
            for (int i = 0; i < width; ++i) to[i] = from[i];
        } else {
            for (int i = 0; i < width; ++i) to[i] = i < valid ? from[i] : 0;
        }
    }
}

static void update_tile(int rows, int columns, int depth, const float* a, const float* b, float* c,
                        size_t m) {
    Vector sums[tile_columns][2] = {{{0}}};
    for (int p = 0; p < depth; ++p, a += tile_rows, b += tile_columns) {
#pragma GCC unroll 12
        for (int j = 0; j < tile_columns; ++j) {
            sums[j][0] += *(const Vector*)a * b[j];
            sums[j][1] += *(const Vector*)(a + lanes) * b[j];
        }
    }
#pragma GCC unroll 12
    for (int j = 0; j < tile_columns; ++j) {
        if (j >= columns) break;
        float* column = c + j * m;
        if (rows >= tile_rows) {
            *(Vector*)column -= sums[j][0];
            *(Vector*)(column + lanes) -= sums[j][1];
        } else {
            const Vector edge[2] = {sums[j][0], sums[j][1]};
            for (int i = 0; i < rows; ++i) column[i] -= edge[i / lanes][i % lanes];
        }
    }
}

// A block of A stays in the second-level cache, and a strip of B in the first.
static void update_block(int top, int left, int m, int n, int depth, const float* a, const float* b,
                         float* c) {
    for (int j = left; j < least(left + BLOCK_N, n); j += tile_columns) {
        for (int i = top; i < least(top + BLOCK_M, m); i += tile_rows) {
            update_tile(m - i, n - j, depth, a + (size_t)i * depth, b + (size_t)j * depth,
                        c + (size_t)j * m + i, m);
        }
    }
}

void sgemm(int m, int n, int k, const float* a, const float* b, float* c) {
    const size_t padded_m = (size_t)(m + tile_rows - 1) / tile_rows * tile_rows;
    const size_t floats = (padded_m + n + tile_columns) * least(k, BLOCK_K);
    float* packed_a = aligned_alloc(64, (floats * sizeof(float) + 63) / 64 * 64);
    if (packed_a == NULL) abort();
    float* packed_b = packed_a + padded_m * least(k, BLOCK_K);

#pragma omp parallel if (1.0 * m * n * k > 2e6)
    for (size_t p = 0; p < (size_t)k; p += BLOCK_K) {
        const int depth = least(k - (int)p, BLOCK_K);
#pragma omp for schedule(static) nowait
        for (int i = 0; i < m; i += tile_rows) {
            pack(tile_rows, m - i, depth, a + p * m + i, m, packed_a + (size_t)i * depth);
        }
#pragma omp for schedule(static)
        for (int j = 0; j < n; j += tile_columns) {
            pack(tile_columns, n - j, depth, b + p * n + j, n, packed_b + (size_t)j * depth);
        }
#pragma omp for collapse(2) schedule(static)
        for (int top = 0; top < m; top += BLOCK_M) {
            for (int left = 0; left < n; left += BLOCK_N) {
                update_block(top, left, m, n, depth, packed_a, packed_b, c);
            }
        }
    }
    free(packed_a);
}
