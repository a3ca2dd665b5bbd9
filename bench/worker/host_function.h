#pragma once

#include <ffi.h>

#include <list>

#include "bench/worker/libraries.h"

namespace perfcal {

/// A call to a function whose signature is known only from a manifest.
class HostCall {
public:
    /// What follows the manifest's arguments.
    struct Extra {
        std::vector<void*> pointers;
        bool is_optional = false;  ///< a function need not declare them
        bool returns_real = false;
    };

    /// `addresses` has an entry for each of the call's arguments. Throws `Fault` if the prototype does not
    /// fit.
    HostCall(const HostEntry& function, const EntryCall& launch, const Call& call,
             std::span<void* const> addresses, const Extra& extra);
    HostCall(const HostCall&) = delete;
    HostCall& operator=(const HostCall&) = delete;

    double operator()();

private:
    void add_pointer(void* address);
    void add_value(Passed& passed, const DeclaredType* parameter);

    void* function_;
    std::vector<Passed> passed_;
    std::list<void*> pointers_;
    std::list<std::pair<ffi_type, std::vector<ffi_type*>>> structs_;
    std::vector<void*> values_;
    std::vector<void*> used_values_;
    std::vector<ffi_type*> types_;
    ffi_cif interface_{};
};

/// Calls a reference, an init function or a check once.
double call_function(const HostFunction& function, const Call& call, std::span<void* const> addresses,
                     const HostCall::Extra& extra = {});

}  // namespace perfcal
