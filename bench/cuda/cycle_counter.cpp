#include "bench/cuda/cycle_counter.h"

#include <algorithm>

#include "bench/cuda/compiler.h"

namespace perfcal::cuda {
namespace {

constexpr size_t most_multiprocessors = 1024;

// Several blocks may share a multiprocessor, so each writes both numbers in one store.
constexpr const char* stamp_source = R"(
__global__ void stamp(longlong2* stamps) {
    unsigned multiprocessor;
    long long now;
    asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (multiprocessor < MOST) stamps[multiprocessor] = make_longlong2(clock64(), now);
}
)";

}  // namespace

CycleCounter::CycleCounter(const Context& context)
    : context_(context),
      kernel_(compile(context, stamp_source,
                      {{"/stamp.cu"},
                       "",
                       Toolchain::driver,
                       {"-DMOST=" + std::to_string(most_multiprocessors)},
                       {"stamp"}})
                  .at("stamp")
                  .handle),
      memory_(context, 2 * most_multiprocessors * sizeof(Stamp)),
      stamps_(reinterpret_cast<Stamp*>(memory_.on_host())) {
    stop();  // its first launch loads it, which must not happen behind the gate
    CUDA_CALL(cuStreamSynchronize, context.stream);
}

void CycleCounter::start() {
    std::fill_n(stamps_, 2 * most_multiprocessors, Stamp{});
    stamp(0);
}

void CycleCounter::stamp(size_t half) {
    context_.activate();
    CUdeviceptr stamps = 0;
    CUDA_CALL(cuMemHostGetDevicePointer, &stamps, stamps_, 0);
    stamps += half * most_multiprocessors * sizeof(Stamp);
    void* argument = &stamps;
    const int blocks = attribute(context_.device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    CUDA_CALL(cuLaunchKernel, kernel_, blocks, 1, 1, 1, 1, 1, 0, context_.stream, &argument, nullptr);
}

double CycleCounter::megahertz() const {
    Stamp total{};
    for (size_t i = 0; i < most_multiprocessors; ++i) {
        const Stamp& before = stamps_[i];
        const Stamp& after = stamps_[most_multiprocessors + i];
        if (before.nanoseconds == 0 || after.nanoseconds == 0) continue;
        total.cycles += after.cycles - before.cycles;
        total.nanoseconds += after.nanoseconds - before.nanoseconds;
    }
    return total.nanoseconds > 0
               ? 1e3 * static_cast<double>(total.cycles) / static_cast<double>(total.nanoseconds)
               : 0;
}

}  // namespace perfcal::cuda
