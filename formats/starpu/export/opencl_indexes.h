#pragma once

#include "formats/starpu/export/workers.h"

namespace perfcal::starpu {

/// Gives the OpenCL workers the indexes that StarPU will give them, and drops those whose index is not known.
/// Theirs are perfcal's until then, in order.
void renumber_opencl(std::vector<Worker>& workers, const RuntimeModels& models,
                     const std::vector<std::string>& device_words, bool is_for_this_machine);

}  // namespace perfcal::starpu
