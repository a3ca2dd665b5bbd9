#pragma once

#include <map>
#include <string>

namespace perfcal::cuda {

/// The header that comes before every source.
inline constexpr const char* prelude_name = "perfcal_prelude.h";

/// A kernel template in the prelude. Its mangled name spells out the type that it is given.
inline constexpr const char* signature_template = "perfcal_signature";

/// NVRTC has no standard headers. With these, by name, a source that was written for nvcc compiles unchanged.
std::map<std::string, std::string> stand_in_headers(const std::string& source);

}  // namespace perfcal::cuda
