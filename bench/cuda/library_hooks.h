#pragma once

#include "bench/cuda/toolkit.h"

namespace perfcal::cuda {

/// Loads a library of host code, and gives the toolkit's files that it asked for through core/cuda_hooks.h.
/// Throws `Fault`.
std::vector<std::string> load_with_toolkit(const std::string& library, const Toolkit& toolkit);

}  // namespace perfcal::cuda
