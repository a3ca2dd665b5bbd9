#pragma once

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

/// Turns C and C++ sources into libraries that any worker can load. They last as long as this object.
class HostCompiler {
public:
    using Result = std::variant<Function, Failure>;

    /// Compiles those that are sources and new, `jobs` at a time, giving each `timeout_s`.
    void compile(const std::vector<Function>& functions, size_t jobs, double timeout_s, const Tick& tick);

    /// What became of a function given to `compile`. A library stays as it is.
    Result result(const Function& function) const;

    /// Every file that the compiler and the linker read for it; none if it is a library, or failed.
    Fingerprints inputs_of(const Function& function) const;

private:
    struct Product {
        Function source;
        Result result;
        Fingerprints inputs;
    };

    std::vector<std::string> command_for(const Function& function);
    std::string key_of(const Function& function);

    ScratchFolder folder_;
    LibraryCache cache_;
    size_t started_ = 0;
    std::vector<Product> results_;
};

}  // namespace perfcal
