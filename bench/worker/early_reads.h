#pragma once

#include "bench/worker/call_data.h"

namespace perfcal {

/// Whether the outputs of the execution that has just ended depend on what an output or a workspace held
/// before it. If so, this names the buffer and the remedy. `execute` runs the variant from the buffers as
/// they are.
std::optional<std::string> find_early_read(CallData& data, const std::function<void()>& execute);

}  // namespace perfcal
