#pragma once

#include <stdexcept>
#include <string>

#include "core/measurement.h"

namespace perfcal {

/// Ends a cell with a failing outcome.
struct Fault : std::runtime_error {
    Fault(Outcome kind, const std::string& cause, std::string compiler_log = "")
        : std::runtime_error(cause), outcome(kind), log(std::move(compiler_log)) {}

    Outcome outcome;
    std::string log;
    bool is_harmless = false;  ///< as in `Failure`
};

/// A call that does not suit its kernel or its device. Nothing is wrong with the machine.
struct Misfit : Fault {
    explicit Misfit(const std::string& cause) : Fault(Outcome::launch_error, cause) {}
};

/// Ends a cell whose size cannot be measured here, such as for lack of memory.
struct SkipSize : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Ends a cell whose kernel needs more threads or memory for a group than the device has.
struct TooLarge : SkipSize {
    TooLarge(const std::string& reason, size_t threads)
        : SkipSize(reason), largest_group(static_cast<int64_t>(threads)) {}

    int64_t largest_group;
};

/// Ends a cell whose outputs are near the saved ones, and can be judged only with their sensitivity.
struct NeedsSensitivity {};

/// Ends a cell because another process has the device to itself.
struct DeviceBusy : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace perfcal
