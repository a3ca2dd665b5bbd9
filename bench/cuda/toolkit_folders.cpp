#include "bench/cuda/toolkit_folders.h"

#include <glob.h>

#include <algorithm>

#include "core/text.h"
#include "host/environment.h"

namespace perfcal::cuda {
namespace {

namespace fs = std::filesystem;

/// Adds the paths under `root` that match the pattern, the highest version first.
void add_matches(const fs::path& root, const std::string& pattern, Folders& all) {
    if (root.empty()) return;
    std::string literal;
    for (const char c : root.string()) literal += c == '/' ? std::string{c} : std::string{'\\', c};
    glob_t found{};
    glob((literal + "/" + pattern).c_str(), GLOB_BRACE, nullptr, &found);
    for (size_t i = found.gl_pathc; i-- > 0;) all.emplace_back(found.gl_pathv[i]);
    globfree(&found);
}

/// The folder above that of a program on PATH; empty if there is none.
fs::path prefix_of(const char* program) {
    const fs::path file = find_program(program);
    return file.empty() ? file : file.parent_path() / "..";
}

/// NVIDIA's pip packages for CUDA 12 each have a folder of their own, as in nvidia/cublas/lib. Those for CUDA
/// 13 share nvidia/cu13.
bool is_lone_package(const fs::path& prefix) {
    return prefix.parent_path().filename() == "nvidia" && prefix.filename() != "cu13";
}

Folders parts_of_installation(const fs::path& library, const char* part) {
    const fs::path prefix = fs::weakly_canonical(library).parent_path().parent_path();
    if (!is_lone_package(prefix)) return {prefix / part};
    Folders all;
    add_matches(prefix.parent_path(), std::string("*/") + part, all);
    std::erase_if(all, [](const fs::path& each) { return !is_lone_package(each.parent_path()); });
    return all;
}

}  // namespace

Folders loader_folders() {
    const auto words = split(environment("LD_LIBRARY_PATH"), ":");
    return {words.begin(), words.end()};
}

Folders toolkit_folders() {
    const std::string libraries = "{lib,lib64}";
    Folders all;
    for (const fs::path& toolkit :
         Folders{environment("CUDA_HOME"), environment("CUDA_PATH"), prefix_of("nvcc"),
                 PERFCAL_BUILT_WITH_TOOLKIT, "/usr/local/cuda", "/opt/cuda"})
        add_matches(toolkit, libraries, all);
    add_matches("/usr/local", "cuda-*/lib64", all);
    all.emplace_back();
    // These come last, so that entering an environment does not change the stack of a machine with a toolkit.
    for (const fs::path& prefix :
         Folders{environment("VIRTUAL_ENV"), environment("CONDA_PREFIX"), prefix_of("python3"),
                 environment("HOME") + "/.local", "/usr/local"}) {
        add_matches(prefix, "lib", all);
        add_matches(prefix, libraries + "/python3*/{site,dist}-packages/nvidia/*/lib", all);
    }
    for (const auto& packages : split(environment("PYTHONPATH"), ":"))
        add_matches(packages, "nvidia/*/lib", all);
    return all;
}

Folders folders_beside(const fs::path& library) {
    Folders all = parts_of_installation(library, "lib");
    all.insert(all.begin(), library.parent_path());
    return all;
}

Folders header_folders(const fs::path& library) {
    Folders all;
    // A distribution's libraries lie one folder deeper, under the architecture's name.
    const bool is_systems = fs::weakly_canonical(library).string().starts_with("/usr/lib/");
    for (const auto& folder :
         is_systems ? Folders{"/usr/include"} : parts_of_installation(library, "include"))
        all.insert(all.end(), {folder, folder / "cccl"});  // where CUDA 13 keeps CUB and libcu++
    return all;
}

}  // namespace perfcal::cuda
