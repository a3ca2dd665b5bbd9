#pragma once

#include <ffi.h>

#include <array>
#include <span>
#include <vector>

#include "bench/protocol/messages.h"
#include "core/call.h"

namespace perfcal {

/// One argument as a kernel takes it: a scalar of its own type, or an address.
struct alignas(8) RawArgument {
    std::array<std::byte, 8> bytes{};
    size_t size = 0;
};

/// `addresses` has an entry for each of the call's arguments; any beyond those are appended as pointers.
std::vector<RawArgument> raw_arguments(const Call& call, std::span<void* const> addresses);

/// Throws `Fault` unless a kernel that has `count` parameters fits the call.
void require_parameter_count(size_t count, const Call& call);

/// A call to a function whose signature is known only from a manifest.
class HostCall {
public:
    enum class Returns { nothing, real };

    HostCall(void* function, const Call& call, std::span<void* const> addresses,
             Returns returns = Returns::nothing);
    HostCall(const HostCall&) = delete;
    HostCall& operator=(const HostCall&) = delete;

    double operator()();

private:
    void* function_;
    std::vector<RawArgument> arguments_;
    std::vector<void*> values_;
    std::vector<ffi_type*> types_;
    ffi_cif interface_{};
};

/// Loads a library for good and finds its function. Throws `Fault`.
void* load_function(const Function& function);

/// Adds everything that a loaded library depends on, however indirectly.
void add_dependencies(const std::string& library, Loaded& found);

/// The file that holds the code at `address`.
std::string library_at(const void* address);

}  // namespace perfcal
