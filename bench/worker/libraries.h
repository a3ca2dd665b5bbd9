#pragma once

#include "bench/protocol/messages.h"

namespace perfcal {

/// Loads a library for good and finds its function. Throws `Fault`.
void* load_function(const Function& function);

/// Adds everything that a loaded library depends on, however indirectly.
void add_dependencies(const std::string& library, Loaded& found);

/// The file that holds the code at `address`.
std::string library_at(const void* address);

}  // namespace perfcal
