#pragma once

#include "core/codelet.h"
#include "core/fingerprint.h"

namespace perfcal {

/// Loads a library for good and finds its function. Throws `Fault`.
void* load_function(const Function& function);

/// The files of everything that a loaded library depends on, however indirectly.
Fingerprints dependencies_of(const std::string& library);

/// The file that holds the code at `address`.
std::string library_at(const void* address);

}  // namespace perfcal
