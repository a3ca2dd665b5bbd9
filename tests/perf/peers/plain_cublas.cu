// Times the linear-algebra built-ins' cuBLAS and cuSOLVER calls at random sizes, with none of perfcal's code.
// Prints CSV, and on standard error how many sizes it got through each second. tests/perf/score.py runs it.

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace {

using Work = std::function<void()>;

constexpr int smallest = 32;
constexpr int largest = 8192;
constexpr int sizes_per_dimension = 300;
constexpr int samples = 5;

void require(int status) {
    if (status == 0) return;
    std::fprintf(stderr, "CUDA or one of its libraries failed with status %d\n", status);
    std::exit(1);
}

/// From -1 to 1, but that `diagonal` is on the diagonal unless it is 0.
template <class T>
__global__ void fill(T* matrix, long rows, long columns, T diagonal) {
    for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < rows * columns; i += gridDim.x * blockDim.x) {
        unsigned long bits = (i + 1) * 0x9e3779b97f4a7c15UL;
        bits = (bits ^ (bits >> 31)) * 0xbf58476d1ce4e5b9UL;
        matrix[i] = diagonal != 0 && i % (rows + 1) == 0 ? diagonal : static_cast<long>(bits) * 0x1p-63;
    }
}

/// Keeps the stream busy while the host queues the work, so that the events do not time its launch.
__global__ void hold() {
    for (const long start = clock64(); clock64() - start < 150'000;) {
    }
}

double now_s() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

struct Loop {
    explicit Loop(unsigned long seed) : random(seed) {
        require(cudaStreamCreate(&stream));
        require(cudaEventCreate(&begin));
        require(cudaEventCreate(&end));
        require(cublasCreate(&blas));
        require(cublasSetStream(blas, stream));
        require(cusolverDnCreate(&solver));
        require(cusolverDnSetStream(solver, stream));
    }

    int draw() {
        std::uniform_real_distribution<double> octaves(std::log2(smallest), std::log2(largest));
        return static_cast<int>(std::lround(std::exp2(octaves(random))));
    }

    void measure(const std::string& name, int m, int n, int k, const Work& reset, const Work& run) {
        std::vector<double> device_us;
        std::vector<double> host_us;
        for (int sample = -1; sample < samples; ++sample) {
            reset();
            hold<<<1, 1, 0, stream>>>();
            require(cudaEventRecord(begin, stream));
            run();
            require(cudaEventRecord(end, stream));
            reset();
            require(cudaStreamSynchronize(stream));
            const double start_s = now_s();
            run();
            require(cudaStreamSynchronize(stream));
            const double host_s = now_s() - start_s;
            float device_ms = 0;
            require(cudaEventElapsedTime(&device_ms, begin, end));
            if (sample < 0) continue;
            device_us.push_back(1e3 * device_ms);
            host_us.push_back(1e6 * host_s);
        }
        std::printf("%s,%d,%d,%d,%.3f,%.3f\n", name.c_str(), m, n, k, median(device_us), median(host_us));
    }

    template <class T, class Gemm, class Syrk, class Trsm, class Potrf>
    void measure_all(const std::string& prefix, Gemm gemm, Syrk syrk, Trsm trsm, Potrf potrf) {
        constexpr long most = long{largest} * largest;
        constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
        const T one = 1;
        const T minus_one = -1;
        const auto make = [&](T* matrix, int rows, int columns, T diagonal = 0) {
            fill<<<1024, 256, 0, stream>>>(matrix, rows, columns, diagonal);
        };
        T* a = nullptr;
        require(cudaMalloc(&a, (4 * most + 1) * sizeof(T)));
        make(a, largest, 4 * largest);
        T* const b = a + most;
        T* const c = b + most;
        T* const scratch = c + most;
        int* const info = reinterpret_cast<int*>(scratch + most);

        const double start_s = now_s();
        for (int i = 0; i < 3 * sizes_per_dimension; ++i) {
            const int m = draw(), n = draw(), k = draw();
            measure(
                prefix + "gemm", m, n, k, [&] { make(c, m, n); },
                [&] {
                    require(
                        gemm(blas, CUBLAS_OP_N, CUBLAS_OP_T, m, n, k, &minus_one, a, m, b, n, &one, c, m));
                });
        }
        std::fprintf(stderr, "%sgemm: %.0f shapes a second\n", prefix.c_str(),
                     3 * sizes_per_dimension / (now_s() - start_s));
        for (int i = 0; i < sizes_per_dimension; ++i) {
            const int n = draw();
            measure(
                prefix + "syrk", 0, n, 0, [&] { make(c, n, n); },
                [&] { require(syrk(blas, lower, CUBLAS_OP_N, n, n, &minus_one, a, n, &one, c, n)); });
            make(b, n, n, 2 * n);
            measure(
                prefix + "trsm", 0, n, 0, [&] { make(c, n, n); },
                [&] {
                    require(trsm(blas, CUBLAS_SIDE_RIGHT, lower, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, n, n,
                                 &one, b, n, c, n));
                });
            measure(
                prefix + "potrf", 0, n, 0, [&] { make(c, n, n, 2 * n); },
                [&] { require(potrf(solver, lower, n, c, n, scratch, most, info)); });
        }
        require(cudaFree(a));
    }

    std::mt19937_64 random;
    cudaStream_t stream = nullptr;
    cudaEvent_t begin = nullptr;
    cudaEvent_t end = nullptr;
    cublasHandle_t blas = nullptr;
    cusolverDnHandle_t solver = nullptr;
};

}  // namespace

int main() {
    Loop loop(std::random_device{}());
    std::puts("codelet,m,n,k,device_us,host_us");
    loop.measure_all<double>("d", cublasDgemm, cublasDsyrk, cublasDtrsm, cusolverDnDpotrf);
    loop.measure_all<float>("s", cublasSgemm, cublasSsyrk, cublasStrsm, cusolverDnSpotrf);
}
