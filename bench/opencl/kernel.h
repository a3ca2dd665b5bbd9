#pragma once

#include "bench/opencl/runtime.h"

namespace perfcal::opencl {

/// A kernel compiled from source, or a library's host function that queues its own.
std::unique_ptr<Kernel> build_kernel(Context& context, const Function& function, const Call& call);

}  // namespace perfcal::opencl
