#pragma once

#include "bench/cuda/driver.h"

namespace perfcal::cuda {

/// A kernel compiled from source, or a library's host function that launches its own.
std::unique_ptr<Kernel> build_kernel(const Context& context, const Function& function);

}  // namespace perfcal::cuda
