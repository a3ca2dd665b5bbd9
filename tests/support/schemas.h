#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace perfcal::test {

/// How the value breaks schemas/NAME.json, in a line for each fault; empty if it does not.
std::string schema_faults(const std::string& name, const nlohmann::json& value);

/// The same for what the program printed when it was given these words and --json.
std::string output_faults(const std::vector<std::string>& words, const nlohmann::json& output);

}  // namespace perfcal::test
