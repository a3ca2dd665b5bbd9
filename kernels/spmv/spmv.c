typedef float Lanes __attribute__((vector_size(4 * UNROLL), aligned(4)));

// Short vectors suit short rows. `x` is loaded lane by lane: a gather instruction is no quicker.
void spmv(int rows, const int* starts, const int* columns, const float* values, const float* x, float* y) {
#pragma omp parallel for schedule(static) if (rows > 1024)
    for (int row = 0; row < rows; ++row) {
        const int end = starts[row + 1];
        int i = starts[row];
        Lanes sums = {0};
        for (; i + UNROLL <= end; i += UNROLL) {
            Lanes gathered;
            for (int lane = 0; lane < UNROLL; ++lane) gathered[lane] = x[columns[i + lane]];
            sums += *(const Lanes*)(values + i) * gathered;
        }
        float sum = 0;
        for (; i < end; ++i) sum += values[i] * x[columns[i]];
        for (int lane = 0; lane < UNROLL; ++lane) sum += sums[lane];
        y[row] = sum;
    }
}
