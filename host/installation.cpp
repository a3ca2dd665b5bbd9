#include "host/installation.h"

#include "core/error.h"

namespace perfcal {

namespace fs = std::filesystem;

std::string version() {
    return PERFCAL_VERSION;
}

fs::path private_folder() {
    fs::path folder = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / "perfcal";
    if (!fs::is_directory(folder)) {
        throw Error("{} is missing; keep perfcal's bin and lib folders side by side", folder.string());
    }
    return folder;
}

std::map<std::string, std::string> built_in_manifests() {
    std::map<std::string, std::string> manifests;
    for (const auto& folder : fs::directory_iterator(private_folder() / "kernels")) {
        const std::string name = folder.path().filename();
        const fs::path manifest = folder.path() / (name + ".toml");
        if (fs::exists(manifest)) manifests[name] = manifest;
    }
    return manifests;
}

}  // namespace perfcal
