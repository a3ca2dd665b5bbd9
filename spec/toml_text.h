#pragma once

#include <string>
#include <vector>

namespace perfcal {

// For manifests that perfcal writes for people to edit.

std::string toml_string(const std::string& text);

/// Bare if it is a number.
std::string toml_value(const std::string& text);
std::string toml_list(const std::vector<std::string>& values);

}  // namespace perfcal
