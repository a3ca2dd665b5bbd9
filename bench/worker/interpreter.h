#pragma once

// A worker is also built as a library, which a Python process loads to run a user's function. This is the
// boundary between the two; python/perfcal/_worker is the other side.

#include <cstddef>

namespace perfcal {

struct Interpreter {
    /// Takes `[step, {arguments}]` as JSON. Its reply lasts until the next call, and has an `outcome` or is
    /// `skipped` if the step failed.
    const char* (*ask)(const char* request) = nullptr;

    /// Calls the function. Unless it returns 0, the step "last_error" says why it failed.
    int (*run)() = nullptr;

    /// All of that but the call.
    int (*empty_run)() = nullptr;
};

/// Two arrays to be compared, and the verdict.
struct PythonReals {
    const char* type;
    const char* precision;
    const std::byte* actual;
    const std::byte* expected;
    size_t count;
    double rtol;  ///< these two are NaN for their defaults
    double atol;
    double input_count;
    double input_magnitude;
    const double* (*sensitivity)(double input_error);  ///< may give null

    size_t wrong_count;
    size_t first_wrong;
    double largest_error;
};

extern "C" {

/// Comes before `main`.
void perfcal_python_attach(const char* (*ask)(const char*), int (*run)(), int (*empty_run)());

/// Says that a step starts or stops compiling.
void perfcal_python_compiling(int is_starting);

/// Waits for the device. Returns null, or why it failed.
const char* perfcal_python_finish();

/// Needs no worker, so the user's own process may call it too.
void perfcal_python_compare(PythonReals* reals);
}

}  // namespace perfcal
