#include <stdint.h>

static uint32_t scramble(uint32_t number) {
    const uint64_t product = (number + 1ULL) * 0x9e3779b97f4a7c15ULL;
    return (uint32_t)((product ^ product >> 29) * 0xbf58476d1ce4e5b9ULL >> 32);
}

static int row_start(int row, int rows) {
    return 16 * row + (row == 0 || row == rows ? 0 : (int)(scramble(row) % 9) - 4);
}

// Rows of 8 to 24 entries in ascending columns, within a band around the diagonal, as a reordered mesh has.
void spmv_init(int rows, int* starts, int* columns, float* values, float* x, float* y) {
    (void)values, (void)x, (void)y;
    const int band = rows < 4096 ? rows : 4096;
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        const int start = row_start(row, rows);
        const int length = row_start(row + 1, rows) - start;
        const int spacing = band / length;
        const int centred = row < band / 2 ? 0 : row - band / 2;
        const int left = centred > rows - band ? rows - band : centred;
        starts[row] = start;
        for (int i = 0; i < length; ++i) {
            columns[start + i] = left + i * spacing + (int)((uint64_t)scramble(start + i) * spacing >> 32);
        }
    }
    starts[rows] = row_start(rows, rows);
}

void spmv_reference(int rows, const int* starts, const int* columns, const float* values, const float* x,
                    float* y) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) {
        double sum = 0;
        for (int i = starts[row]; i < starts[row + 1]; ++i) sum += (double)values[i] * x[columns[i]];
        y[row] = (float)sum;
    }
}
