#pragma once

#include <filesystem>
#include <functional>

#include "core/call.h"
#include "core/codelet.h"
#include "host/fingerprint.h"

namespace perfcal {

/// Reads and checks a manifest or a T1 file, and runs none of its code. Throws `Error` with the file, line
/// and fix.
Codelet read_manifest(const std::filesystem::path& path);

/// Whether it is the one that the Python package writes, which lasts only for its run.
bool is_python_function(const std::filesystem::path& manifest);

/// An integer expression.
std::string bytes_text(const Parameter& buffer);

/// Its library, or its sources with the user's own headers and the files that its options name.
std::vector<std::filesystem::path> files_of(const Program& program);

/// Those that hold its arguments' values.
std::vector<std::filesystem::path> data_files_of(const Codelet& codelet);

/// Those of the variant, and those that all the variants share.
Fingerprints sources_of(const Codelet& codelet, const Variant& variant);

/// False if its library is absent. `read_manifest` allows that, because a library for a GPU need not exist on
/// a machine without one.
bool has_its_code(const Variant& variant);

/// Throws `Error` unless it has.
void require_library(const Variant& variant);

/// The codelet's manifest with just one variant, whose tunables have just the configuration's values. Without
/// a reference, the first variant's default stays too. `relocate` gives what to write for each file, and for
/// each folder of headers.
std::string write_manifest(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                           const std::function<std::string(const std::filesystem::path&)>& relocate);

}  // namespace perfcal
