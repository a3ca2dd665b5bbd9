#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace perfcal {

std::string version();

/// Holds the workers, the built-ins and the template of a new codelet. It is found from the program's own
/// path.
std::filesystem::path private_folder();

/// Each built-in's name and manifest.
std::map<std::string, std::string> built_in_manifests();

}  // namespace perfcal
