#pragma once

#include "bench/cuda/driver.h"
#include "bench/worker/prototype.h"

namespace perfcal::cuda {

struct LoadedKernel {
    CUfunction handle = nullptr;
    DeclaredTypes parameters;
};

/// Compiles `source`, the text of `program`, with NVRTC, and loads its entries for good. Throws `Fault`.
std::map<std::string, LoadedKernel> compile(const Context& context, const std::string& source,
                                            const Program& program);

/// Leaves the code in perfcal's cache. It makes no context, and so keeps off the device.
void compile_ahead(int ordinal, const Properties& hardware, const Program& program);

}  // namespace perfcal::cuda
