#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace perfcal {

/// With spaces in place of its comments and of what its quotes hold. Every character keeps its place.
std::string without_comments(std::string text);

/// The names, numbers and single signs of C or a language like it, but for the preprocessor's lines.
std::vector<std::string> tokens_of(const std::string& text);

/// Some libraries keep a kernel between a line `R"(` and a line `)"`, so that C++ can include it as a string.
/// This gives the file with those two lines empty; nothing if it is not so wrapped.
std::optional<std::string> unwrapped_text(const std::filesystem::path& source);

/// The sources as one text, for a driver's compiler.
std::string joined_text(const std::vector<std::string>& sources);

/// Whether a CUDA source has a `main` or a launch under no condition, and so is for nvcc and not for NVRTC.
bool has_cuda_host_code(const std::filesystem::path& source);

}  // namespace perfcal
