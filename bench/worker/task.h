#pragma once

#include "bench/worker/device.h"

namespace perfcal {

/// All of a call's launches as one piece of work. What the call lacks does nothing.
struct Task {
    Task(Kernel& kernel, const Call& call, std::span<const Region> buffers, Device& device);

    Launch launch;
    std::function<void()> setup = [] {};
    std::function<void()> teardown = [] {};
    std::function<void()> copy_in = [] {};  ///< these two as in `Binding`
    std::function<void()> copy_out = [] {};
};

}  // namespace perfcal
