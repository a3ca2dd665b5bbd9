#pragma once

#include <fcntl.h>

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

/// What became of a program that has host code. A prebuilt library stays as it is.
struct HostBuild {
    std::variant<Program, Failure> result;
    Fingerprints inputs;            ///< every file that the compilers and the linker read for it
    double timed_out_s = INFINITY;  ///< if it did; it is tried again when there is more time
};

/// Turns sources into libraries that any worker can load. They last as long as this object.
class HostCompiler {
public:
    /// Compiles those that have sources and are new, `jobs` at a time, giving each command `timeout_s`.
    void compile(const std::vector<Program>& programs, size_t jobs, double timeout_s, const Tick& tick);

    /// Of a program that was given to `compile`.
    const HostBuild& build_of(const Program& program) const { return builds_.at(program); }

private:
    std::string key_of(const Program& program);

    ScratchFolder folder_;
    Descriptor opened_folder_{
        open(folder_.path().c_str(), O_PATH | O_CLOEXEC)};  ///< gives it a name that nvcc cannot mishandle
    LibraryCache cache_;
    size_t started_ = 0;
    std::map<Program, HostBuild> builds_;
};

}  // namespace perfcal
