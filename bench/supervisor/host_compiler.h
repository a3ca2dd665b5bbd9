#pragma once

#include <cmath>
#include <filesystem>
#include <variant>
#include <vector>

#include "bench/supervisor/child.h"
#include "bench/supervisor/library_cache.h"
#include "core/codelet.h"
#include "core/device_info.h"
#include "core/measurement.h"
#include "host/scratch_folder.h"

namespace perfcal {

/// Adds the C compiler's version and file, if there is one, to a device's software stack.
void record_host_compiler(DeviceIdentity& device);

/// What became of a function that runs on the host. A library stays as it is.
struct HostBuild {
    std::variant<Function, Failure> result;
    Fingerprints inputs;            ///< every file that the compiler and the linker read for it
    double timed_out_s = INFINITY;  ///< if it did; it is tried again when there is more time
};

/// Turns C and C++ sources into libraries that any worker can load. They last as long as this object.
class HostCompiler {
public:
    /// Compiles those that are sources and new, `jobs` at a time, giving each `timeout_s`.
    void compile(const std::vector<Function>& functions, size_t jobs, double timeout_s, const Tick& tick);

    /// Of a function that was given to `compile`.
    const HostBuild& build_of(const Function& function) const { return builds_.at(function); }

private:
    std::vector<std::string> command_for(const Function& function);
    std::string key_of(const Function& function);

    ScratchFolder folder_;
    LibraryCache cache_;
    size_t started_ = 0;
    std::map<Function, HostBuild> builds_;
};

}  // namespace perfcal
