#pragma once

#include <filesystem>
#include <vector>

namespace perfcal::cuda {

using Folders = std::vector<std::filesystem::path>;

/// Those of LD_LIBRARY_PATH, which come before all others.
Folders loader_folders();

/// Where else NVIDIA's libraries may lie, the likeliest choice of the user's first. An empty path stands for
/// the system's own search.
Folders toolkit_folders();

/// Those that hold the other libraries of the same installation as this one, with its own.
Folders folders_beside(const std::filesystem::path& library);

/// Those that hold that installation's headers.
Folders header_folders(const std::filesystem::path& library);

}  // namespace perfcal::cuda
