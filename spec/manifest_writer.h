#pragma once

#include <functional>

#include "core/call.h"

namespace perfcal {

/// The text of a manifest with just one variant, whose tunables have just the configuration's values.
/// `relocate` gives what to write for each file, and for each folder of headers.
std::string write_manifest(const Codelet& codelet, const Variant& variant, const Configuration& configuration,
                           const std::function<std::string(const std::filesystem::path&)>& relocate);

}  // namespace perfcal
