#include "bench/cuda/toolkit.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <map>
#include <set>

#include "bench/cuda/driver.h"
#include "bench/worker/fault.h"
#include "core/text.h"
#include "host/fingerprint.h"

namespace perfcal::cuda {
namespace {

constexpr std::array known_majors{13, 12};

std::string file_name_of(const std::string& library, int major) {
    const int number = library == "cusparse" ? 12 : library == "cusolver" ? major - 1 : major;
    return fmt::format("lib{}.so.{}", library, number);
}

/// A package from pip may not find these by itself, so they are loaded before it, in this order.
std::vector<std::string> needs_of(const std::string& library) {
    if (library == "cusolver") return {"nvJitLink", "cublasLt", "cublas", "cusparse"};
    if (library == "cublas") return {"cublasLt"};
    return {};
}

void* open_in(const std::filesystem::path& folder, const std::string& file) {
    return dlopen((folder / file).c_str(), RTLD_NOW | RTLD_LOCAL);
}

Folders in_order_of_search(const Folders& preferred = {}) {
    Folders all = loader_folders();
    for (const Folders& more : {preferred, toolkit_folders()})
        all.insert(all.end(), more.begin(), more.end());
    return all;
}

/// Its `lack` tells if it does not suit.
Toolkit examine(void* nvrtc, int capability) {
    Toolkit toolkit{nvrtc, path_of_library(nvrtc)};
    const auto ask = [&](const char* name, auto*... answers) {
        reinterpret_cast<int (*)(decltype(answers)...)>(toolkit.nvrtc_symbol(name))(answers...);
    };
    int major = 0;
    int minor = 0;
    int count = 0;
    ask("nvrtcVersion", &major, &minor);
    ask("nvrtcGetNumSupportedArchs", &count);
    std::vector<int> known(count);
    ask("nvrtcGetSupportedArchs", known.data());
    std::erase_if(known, [&](int architecture) { return architecture > capability; });
    toolkit.version = 1000 * major + 10 * minor;
    toolkit.architecture = known.empty() ? 0 : known.back();

    // It opens this by name when it compiles, and does not always look beside itself.
    if (!known.empty())
        open_in(std::filesystem::path(toolkit.nvrtc_path).parent_path(),
                "libnvrtc-builtins.so." + version_text(toolkit.version));

    // A driver runs the machine code of any toolkit with its major version, but no newer one's PTX.
    const int needed = toolkit.architecture == capability ? 1000 * major : toolkit.version;
    const std::string own = fmt::format("NVRTC {} ({})", version_text(toolkit.version), toolkit.nvrtc_path);
    if (known.empty()) {
        toolkit.lack = fmt::format("{} no longer compiles for sm_{}", own, capability);
    } else if (driver_version() < needed) {
        toolkit.lack = fmt::format("{} needs a driver for CUDA {}, and this one is for {}", own,
                                   version_text(needed), version_text(driver_version()));
    }
    return toolkit;
}

Toolkit choose_toolkit(int capability) {
    Toolkit through_ptx;
    std::set<void*> seen;
    std::vector<std::string> lacks;
    for (const auto& folder : in_order_of_search()) {
        for (const int major : known_majors) {
            void* nvrtc = open_in(folder, file_name_of("nvrtc", major));
            if (nvrtc == nullptr || !seen.insert(nvrtc).second) continue;
            Toolkit toolkit = examine(nvrtc, capability);
            if (toolkit.lack.empty() && toolkit.architecture == capability) return toolkit;
            if (!toolkit.lack.empty()) {
                lacks.push_back(toolkit.lack);
            } else if (!through_ptx.has_compiler()) {
                through_ptx = toolkit;
            }
        }
    }
    if (through_ptx.has_compiler()) return through_ptx;
    return {.lack = lacks.empty() ? "no NVRTC of CUDA 12 or 13 was found" : some_of(lacks, 2, "; ")};
}

}  // namespace

void Toolkit::require_compiler() const {
    if (!has_compiler()) throw Fault(Outcome::unsupported, lack + "; `perfcal devices` has the remedy");
}

void* Toolkit::nvrtc_symbol(const char* name) const {
    require_compiler();
    void* address = dlsym(nvrtc, name);
    if (address == nullptr)
        throw Fault(Outcome::unsupported, fmt::format("{} has no {}; install it again", nvrtc_path, name));
    return address;
}

void* Toolkit::library(const std::string& name) const {
    require_compiler();
    const int major = version / 1000;
    const std::string file = file_name_of(name, major);
    std::string complaint = "it was not found";
    for (const auto& folder : in_order_of_search(folders_beside(nvrtc_path))) {
        std::error_code unreadable;
        if (!folder.empty() && !std::filesystem::exists(folder / file, unreadable)) continue;
        if (void* handle = open_in(folder, file)) return handle;
        if (folder.empty()) continue;
        for (const auto& need : needs_of(name)) {
            for (const auto& near : folders_beside(folder / file)) {
                if (open_in(near, file_name_of(need, major)) != nullptr) break;
            }
        }
        if (void* handle = open_in(folder, file)) return handle;
        complaint = dlerror();
    }
    throw Fault(Outcome::unsupported,
                fmt::format("{} of CUDA {} cannot be loaded: {}; add its folder to LD_LIBRARY_PATH", file,
                            major, complaint));
}

const Toolkit& toolkit_for(int capability) {
    static std::map<int, Toolkit> chosen;
    return chosen.contains(capability) ? chosen.at(capability)
                                       : chosen[capability] = choose_toolkit(capability);
}

std::string path_of_library(void* handle) {
    link_map* map = nullptr;
    dlinfo(handle, RTLD_DI_LINKMAP, &map);
    return tidy_path(map->l_name);
}

}  // namespace perfcal::cuda
