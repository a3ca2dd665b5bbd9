#pragma once

#include "bench/cuda/driver.h"

namespace perfcal::cuda {

/// Compiles `source`, the text of `function`, with NVRTC and loads it for good. Throws `Fault`.
CUfunction compile(const Context& context, const std::string& source, const Function& function);

/// Leaves the code in perfcal's cache. It makes no context, and so keeps off the device.
void compile_ahead(int ordinal, const Properties& hardware, const Function& function);

/// "13.0"
std::string compiler_version();

/// The NVRTC library that is loaded.
std::string compiler_library();

}  // namespace perfcal::cuda
