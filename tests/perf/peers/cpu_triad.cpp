// The built-in triad under Google Benchmark. scripts/compare-benchmark runs it.

#include <benchmark/benchmark.h>
#include <sys/mman.h>

#include <cmath>
#include <cstdlib>
#include <memory>

extern "C" void triad(int64_t len, double s, const double* b, const double* c, double* a);

namespace {

void cpu_triad(benchmark::State& state) {
    // Laid out as in perfcal: on huge pages, and a little apart so as not to share cache sets.
    constexpr size_t huge_page = 2 << 20;
    const auto count = static_cast<size_t>(state.range(0));
    const size_t pitch = count + 8320;
    const size_t bytes = (3 * pitch * sizeof(double) / huge_page + 1) * huge_page;
    const std::unique_ptr<double, void (*)(void*)> memory(
        static_cast<double*>(std::aligned_alloc(huge_page, bytes)), std::free);
    double* const data = memory.get();
    madvise(data, bytes, MADV_HUGEPAGE);
    for (size_t i = 0; i < 3 * pitch; ++i) data[i] = std::sin(i);
    while (state.KeepRunning()) triad(state.range(0), 0.4, data, data + pitch, data + 2 * pitch);
}

BENCHMARK(cpu_triad)->Arg(1 << 13)->Arg(1 << 15)->Arg(1 << 23)->Unit(benchmark::kMicrosecond);

}  // namespace
