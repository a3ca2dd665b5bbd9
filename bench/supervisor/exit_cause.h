#pragma once

#include <optional>
#include <string>

#include "core/codelet.h"

namespace perfcal {

/// One line on why a worker died: the signal, the library that it was in, and its last words. `status` is
/// its wait status, `output` the end of what it printed, and `kernel` what it had been asked to run.
std::string cause_of_death(int status, const std::string& output, const std::optional<Function>& kernel);

}  // namespace perfcal
