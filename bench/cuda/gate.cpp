#include "bench/cuda/gate.h"

#include "bench/cuda/compiler.h"

namespace perfcal::cuda {
namespace {

constexpr const char* gate_source = R"(
__device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void gate(volatile int* flags) {
    const unsigned long long start = nanoseconds();
    while (flags[0] == 0) {
        if (nanoseconds() - start > 20000000) {
            flags[1] = 1;
            return;
        }
    }
}
)";

}  // namespace

Gate::Gate(const Context& context)
    : context_(context),
      kernel_(compile(context, gate_source, {{"/gate.cu"}, "", Toolchain::driver, {}, {"gate"}})
                  .at("gate")
                  .handle),
      memory_(context, 2 * sizeof(int)),
      flags_(reinterpret_cast<int*>(memory_.on_host())) {}

void Gate::launch(bool is_open, CUstream stream) {
    flags_[0] = is_open ? 1 : 0;
    flags_[1] = 0;
    context_.activate();
    CUdeviceptr flags = 0;
    CUDA_CALL(cuMemHostGetDevicePointer, &flags, memory_.on_host(), 0);
    void* argument = &flags;
    CUDA_CALL(cuLaunchKernel, kernel_, 1, 1, 1, 1, 1, 1, 0, stream, &argument, nullptr);
}

void Gate::open() {
    flags_[0] = 1;
}

}  // namespace perfcal::cuda
