#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <cfenv>

#include "bench/worker/fault.h"
#include "bench/worker/host_function.h"
#include "core/text.h"
#include "host/fingerprint.h"

namespace perfcal {
namespace {

const link_map* loaded(const char* name) {
    void* handle = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    link_map* map = nullptr;
    return handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map : nullptr;
}

void add_needed(const link_map& library, Loaded& found) {
    const char* strings = nullptr;
    for (const auto* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) strings = reinterpret_cast<const char*>(entry->d_un.d_ptr);
    }
    for (const auto* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_RUNPATH || entry->d_tag == DT_RPATH) {
            const std::string origin = std::filesystem::path(library.l_name).parent_path();
            const std::string folders = replace_all(strings + entry->d_un.d_val, "${ORIGIN}", "$ORIGIN");
            found.run_path += replace_all(folders, "$ORIGIN", origin) + ':';
        }
        const link_map* needed = entry->d_tag == DT_NEEDED ? loaded(strings + entry->d_un.d_val) : nullptr;
        if (needed == nullptr) continue;
        const std::string path = std::filesystem::absolute(needed->l_name);
        if (found.libraries.contains(path)) continue;
        // A worker's kernels have most of their libraries in common.
        static FingerprintCache fingerprints;
        found.libraries[path] = fingerprints.of(path);
        add_needed(*needed, found);
    }
}

}  // namespace

void* load_function(const Function& function) {
    // A library linked with -ffast-math turns on flush-to-zero as it loads, for every later kernel too.
    std::fenv_t floating_point{};
    std::fegetenv(&floating_point);
    void* library = dlopen(function.path.c_str(), RTLD_NOW | RTLD_LOCAL);
    std::fesetenv(&floating_point);
    if (library == nullptr) {
        throw Fault(Outcome::unsupported, fmt::format("its library cannot be loaded here: {}", dlerror()));
    }
    void* address = dlsym(library, function.entry.c_str());
    if (address == nullptr) {
        throw Fault(Outcome::compile_error,
                    fmt::format("{} has no function '{}'; in C++, declare it extern \"C\"", function.path,
                                function.entry));
    }
    return function.entry == entry_pointer ? *static_cast<void**>(address) : address;
}

void add_dependencies(const std::string& library, Loaded& found) {
    if (const link_map* map = loaded(library.c_str())) add_needed(*map, found);
}

std::string library_at(const void* address) {
    Dl_info info{};
    return dladdr(address, &info) != 0 ? std::filesystem::absolute(info.dli_fname).string() : "";
}

}  // namespace perfcal
