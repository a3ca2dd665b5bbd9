#pragma once

#include <latch>
#include <thread>
#include <vector>

#include "bench/worker/call_data.h"

namespace perfcal {

/// Runs a host kernel over and over on every core but the measuring one, each on its own copy of the data,
/// as the other workers of a task runtime would.
class CoreLoad {
public:
    /// Returns once every core runs.
    CoreLoad(const MachineMap& machine, Kernel& kernel, const CallData& data);
    CoreLoad(const CoreLoad&) = delete;
    CoreLoad& operator=(const CoreLoad&) = delete;
    ~CoreLoad();

private:
    std::latch running_;
    std::vector<std::jthread> threads_;
};

}  // namespace perfcal
