#pragma once

#include "bench/opencl/runtime.h"

namespace perfcal::opencl {

/// A kernel compiled from source, or a library's host function that queues its own.
std::unique_ptr<Kernel> build_kernel(Context& context, const Function& function, const Call& call);

/// Leaves the program in the driver's own cache.
void compile_ahead(int ordinal, const Properties& hardware, const Function& function);

}  // namespace perfcal::opencl
