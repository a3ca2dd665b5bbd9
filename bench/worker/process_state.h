#pragma once

#include <sched.h>

#include "core/device_info.h"

namespace perfcal {

/// Gives every thread the default rounding mode, and turns off flush-to-zero there. The threads of OpenMP, of
/// a BLAS or of a kernel's own pool outlive the code that changed them.
void reset_floating_point();

/// When it ends, undoes what host code has done meanwhile to the state that the next variant would inherit:
/// floating-point modes, the environment, and the cores that this thread may run on.
class ProcessState {
public:
    ProcessState();
    ProcessState(const ProcessState&) = delete;
    ProcessState& operator=(const ProcessState&) = delete;
    ~ProcessState();

private:
    Properties variables_;
    cpu_set_t cores_{};
};

}  // namespace perfcal
