#pragma once

#include <filesystem>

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

}  // namespace perfcal
