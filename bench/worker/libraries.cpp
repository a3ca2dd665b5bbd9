#include "bench/worker/libraries.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <cfenv>

#include "bench/worker/fault.h"
#include "core/text.h"
#include "host/fingerprint.h"
#include "host/signatures.h"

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

HostEntry find_fortran_entry(void* library, const Program& program, const std::string& entry) {
    HostEntry found{nullptr, fortran_prototype(program.library, entry)};
    if (found.prototype) found.address = dlsym(library, found.prototype->symbol.c_str());
    if (found.address == nullptr) {
        throw Fault(Outcome::compile_error, fmt::format("{} has no public subroutine '{}'; check the 'entry'",
                                                        join(program.sources, ", "), entry));
    }
    DeclaredTypes& parameters = found.prototype->parameters;
    std::optional<SourceFunction> written;
    for (const auto& source : program.sources) written = written ? written : find_function(source, entry);
    for (size_t i = 0; i < parameters.size(); ++i) {
        const bool is_by_value =
            written && i < written->parameters.size() && !written->parameters[i].is_reference;
        parameters[i].is_reference = !is_by_value && parameters[i].kind != DeclaredType::Kind::pointer &&
                                     parameters[i].kind != DeclaredType::Kind::other;
    }
    return found;
}

HostEntry find_entry(const Program& program, const std::string& entry) {
    void* library = load_library(program.library);
    if (program.is_prebuilt()) {
        if (void* address = dlsym(library, entry.c_str())) return {address};
        throw Fault(
            Outcome::compile_error,
            fmt::format("{} has no function '{}'; in C++, declare it extern \"C\"", program.library, entry));
    }
    const std::string pointer =
        entry_pointer(std::ranges::find(program.entries, entry) - program.entries.begin());
    void* address = dlsym(library, pointer.c_str());
    if (address == nullptr) return find_fortran_entry(library, program, entry);
    return {*static_cast<void**>(address), prototype_behind(program.library, pointer)};
}

}  // namespace

void* load_library(const std::string& path) {
    // A library linked with -ffast-math turns on flush-to-zero as it loads, for every later kernel too.
    std::fenv_t floating_point{};
    std::fegetenv(&floating_point);
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    std::fesetenv(&floating_point);
    if (library == nullptr)
        throw Fault(Outcome::unsupported, fmt::format("its library cannot be loaded here: {}", dlerror()));
    return library;
}

const HostEntry& load_entry(const Program& program, const std::string& entry) {
    static std::map<std::pair<std::string, std::string>, HostEntry> known;
    const auto found = known.find({program.library, entry});
    return found != known.end() ? found->second
                                : known[{program.library, entry}] = find_entry(program, entry);
}

void add_dependencies(const std::string& library, Loaded& found) {
    if (const link_map* map = loaded(library.c_str())) add_needed(*map, found);
}

std::string library_at(const void* address) {
    Dl_info info{};
    return dladdr(address, &info) != 0 ? std::filesystem::absolute(info.dli_fname).string() : "";
}

}  // namespace perfcal
