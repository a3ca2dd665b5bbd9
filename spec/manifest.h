#pragma once

#include <filesystem>
#include <functional>

#include "core/call.h"
#include "core/codelet.h"
#include "host/fingerprint.h"

namespace perfcal {

/// Reads and checks a manifest, and runs none of its code. Throws `Error` with the file, line and fix.
Codelet read_manifest(const std::filesystem::path& path);

/// Its library, or its source with the user's own headers and the files that its options name.
std::vector<std::filesystem::path> files_of(const Function& function);

/// Those of the variant, and those that all the variants share.
Fingerprints sources_of(const Codelet& codelet, const Variant& variant);

/// Throws `Error` if the variant's library is absent. This is apart from `read_manifest` because a
/// library for a GPU need not exist on a machine without one.
void require_library(const Variant& variant);

/// The text of a manifest with just one variant, whose tunables have just the configuration's values.
/// `relocate` gives what to write for each file, and for each folder of headers.
std::string write_manifest(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                           const std::function<std::string(const std::filesystem::path&)>& relocate);

}  // namespace perfcal
