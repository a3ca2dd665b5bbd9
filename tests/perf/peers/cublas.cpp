// Prints the median microseconds of the built-in GEMMs' calls, made directly. scripts/compare-cublas runs it.

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <vector>

namespace {

void require(int status) {
    if (status == 0) return;
    fmt::print(stderr, "CUDA or cuBLAS failed with status {}\n", status);
    std::exit(1);
}

template <class T, class Gemm>
double time_us(cublasHandle_t handle, int n, Gemm gemm) {
    const size_t count = static_cast<size_t>(n) * n;
    std::vector<T> values(3 * count);
    std::minstd_rand random(n);
    std::uniform_real_distribution<T> any(-1, 1);
    for (T& value : values) value = any(random);
    void* memory = nullptr;
    require(cudaMalloc(&memory, values.size() * sizeof(T)));
    require(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    T* const a = static_cast<T*>(memory);

    // All are queued at once, so that no launch is timed.
    std::vector<cudaEvent_t> events(12);
    const T minus_one = -1;
    const T one = 1;
    for (auto& event : events) {
        require(cudaEventCreate(&event));
        require(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &minus_one, a, n, a + count, n, &one,
                     a + 2 * count, n));
        require(cudaEventRecord(event));
    }
    require(cudaDeviceSynchronize());
    std::vector<float> times_ms(events.size() - 1);
    for (size_t i = 0; i < times_ms.size(); ++i)
        require(cudaEventElapsedTime(&times_ms[i], events[i], events[i + 1]));
    require(cudaFree(memory));
    std::ranges::sort(times_ms);
    return 1e3 * times_ms[times_ms.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
    cublasHandle_t handle = nullptr;
    require(cublasCreate(&handle));
    for (int i = 1; i < argc; ++i) {
        const auto n = static_cast<int>(std::strtol(argv[i], nullptr, 10));
        fmt::print("sgemm {} {}\n", n, time_us<float>(handle, n, cublasSgemm));
        fmt::print("dgemm {} {}\n", n, time_us<double>(handle, n, cublasDgemm));
    }
}
