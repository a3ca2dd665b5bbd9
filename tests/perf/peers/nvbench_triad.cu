// The built-in triad, with its default tunables, under nvbench. scripts/compare-nvbench runs it.

#include <thrust/device_vector.h>
#include <thrust/tabulate.h>

#include <nvbench/nvbench.cuh>

#define BLOCK 256
#define ITEMS 2
#include "../../../kernels/triad/triad.cu"

struct FullMantissa {
    __device__ double operator()(long long index) const { return sin(static_cast<double>(index)); }
};

void triad_benchmark(nvbench::state& state) {
    const long long n = state.get_int64("n");
    thrust::device_vector<double> a(n);
    thrust::device_vector<double> b(n);
    thrust::tabulate(b.begin(), b.end(), FullMantissa{});
    thrust::device_vector<double> c = b;
    const auto groups = static_cast<unsigned>((n + BLOCK * ITEMS - 1) / (BLOCK * ITEMS));
    state.exec([&](nvbench::launch& launch) {
        triad<<<groups, BLOCK, 0, launch.get_stream()>>>(n, 0.4, b.data().get(), c.data().get(),
                                                         a.data().get());
    });
}

NVBENCH_BENCH(triad_benchmark).add_int64_axis("n", {1 << 20});
