#include "host/environment_reader.h"

#include <algorithm>

#include "core/backend.h"
#include "core/text.h"
#include "host/environment.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

// A library reads the variables that start with its name, as OPENBLAS_CORETYPE does, and these.
constexpr std::array<std::pair<std::string_view, std::string_view>, 15> other_prefixes{{
    {"c", "glibc_tunables"},
    {"c", "malloc_"},
    {"gomp", "omp_"},
    {"omp", "kmp_"},
    {"iomp", "omp_"},
    {"iomp", "kmp_"},
    {"openblasp", "openblas_"},
    {"openblaso", "openblas_"},
    {"flexiblas", "flexiblas"},
    {"cublas", "nvidia_tf32_override"},
    {"nvidia", "cuda_"},
    {"rusticlopencl", "rusticl_"},
    {"amdocl", "amd_ocl_"},
    {"amdocl", "hsa_"},
    {"igdrcl", "igc_"},
}};

/// Whether a variable, in lower case, changes no time, is a secret, or is one that the workers set
/// themselves.
bool is_left_out(std::string_view name) {
    constexpr std::array endings{"_version",  "_verbose", "_debug",    "_log",
                                 "_loglevel", "_colors",  "_stacksize"};
    constexpr std::array parts{"key", "token", "secret", "passw", "auth", "credential"};
    constexpr std::array starts{"omp_num_threads",  "openblas_num_threads", "mkl_num_threads",
                                "blis_num_threads", "omp_places",           "omp_proc_bind",
                                "omp_display",      "cuda_visible_devices", "cuda_cache",
                                "pocl_kernel_cache"};
    return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); }) ||
           std::ranges::any_of(parts,
                               [&](const char* part) { return name.find(part) != std::string_view::npos; }) ||
           std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); });
}

/// "openblas" of "/usr/lib/libopenblas.so.0"
std::string stem_of(const fs::path& library) {
    std::string name = lower_case(library.filename().string());
    if (name.starts_with("lib")) name.erase(0, 3);
    return name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
}

void add_variables_read_by(const Fingerprints& libraries, Properties& settings) {
    std::vector<std::string> prefixes;
    for (const auto& [path, print] : libraries) {
        const std::string stem = stem_of(path);
        if (stem.size() > 2) prefixes.push_back(stem + "_");
        for (const auto& [reader, prefix] : other_prefixes) {
            if (reader == stem) prefixes.emplace_back(prefix);
        }
    }
    for (const auto& [variable, value] : environment_variables()) {
        const std::string name = lower_case(variable);
        if (std::ranges::none_of(prefixes, [&](const auto& prefix) { return name.starts_with(prefix); }) ||
            is_left_out(name))
            continue;
        // One that holds a path only says where a package is, as environment modules do.
        if (value.find('/') == std::string::npos) settings[variable] = value;
    }
}

/// The file and the flags that its variable leads to. Where there is no such file, that says nothing.
void add_compiler(Language language, const Build& build, Properties& settings) {
    const auto [variable, usual] = compiler_names(language);
    if (settings.contains(variable)) return;
    std::vector<std::string> words = split(environment(variable));
    if (words.empty()) words.emplace_back(usual);
    std::error_code absent;
    words[0] = fs::canonical(find_program(words[0]), absent);
    settings[variable] = absent ? value_of(build.environment, variable) : join(words, " ");
}

/// Of a compiler's search path, only the folders that it read something from. One that is not set says
/// nothing, as a deleted source does: a runtime compiles nothing, and seldom has it.
void add_search_paths(const SeriesRecord& record, Properties& settings) {
    const Build& build = record.build.value();
    for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
        std::vector<std::string> used;
        for (const auto& folder : split(environment(name), ":")) {
            const std::string start = (fs::absolute(folder) / "").lexically_normal();
            const auto holds_one = [&](const Fingerprints& files) {
                const auto first = files.lower_bound(start);
                return first != files.end() && first->first.starts_with(start);
            };
            if (holds_one(build.inputs) || holds_one(record.sources)) used.push_back(start);
        }
        settings[name] = environment(name).empty() ? value_of(build.environment, name) : join(used, ":");
    }
}

/// The libraries that OpenCL's loader would try.
std::string registered_opencl_drivers() {
    const std::string vendors =
        environment("OCL_ICD_VENDORS", environment("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"));
    std::vector<std::string> drivers = split(environment("OCL_ICD_FILENAMES"), ":");
    std::error_code no_folder;
    for (const auto& file : fs::directory_iterator(vendors, no_folder)) {
        if (file.path().extension() == ".icd") drivers.push_back(trim(read_file(file.path())));
    }
    if (no_folder) drivers.push_back(vendors.ends_with(".icd") ? trim(read_file(vendors)) : vendors);
    std::ranges::sort(drivers);
    return join(drivers, ", ");
}

/// The card that CUDA_VISIBLE_DEVICES gives the device's id to; empty if it is the usual one, or none.
std::string other_card(const DeviceIdentity& device) {
    const std::string ordinal = device.id.substr(std::min(device.backend.size(), device.id.size()));
    const std::vector<std::string> visible = split(environment("CUDA_VISIBLE_DEVICES"), ", ");
    const auto place = static_cast<size_t>(parse_plain(ordinal).value_or(0));
    if (place >= visible.size() || visible[place] == ordinal || visible[place].starts_with('-')) return "";
    const std::string uuid =
        replace_all(replace_all(replace_all(lower_case(visible[place]), "gpu-", ""), "mig-", ""), "-", "");
    return uuid.size() > 2 && value_of(device.hardware, "uuid").starts_with(uuid) ? "" : visible[place];
}

}  // namespace

/// The loader's cache holds each library's path between zero bytes.
const std::vector<std::string>& EnvironmentReader::system_copies(const std::string& name) {
    const auto [entry, is_new] = system_copies_.try_emplace(name);
    if (!is_new) return entry->second;
    if (!loader_cache_) loader_cache_ = read_file("/etc/ld.so.cache");
    const std::string ending = '/' + name + '\0';
    for (size_t at = 0; (at = loader_cache_->find(ending, at)) != std::string::npos; ++at)
        entry->second.emplace_back(&(*loader_cache_)[loader_cache_->rfind('\0', at) + 1]);
    return entry->second;
}

std::string EnvironmentReader::substitute_for(const fs::path& library, const std::string& print,
                                              const std::string& run_path) {
    for (const auto& folder : split(environment("LD_LIBRARY_PATH") + ':' + run_path, ":;")) {
        const std::string& found = fingerprints.of(folder / library.filename());
        if (!found.empty()) return found == print ? "" : found;
    }
    const auto& copies = system_copies(library.filename());
    const bool is_among_them =
        std::ranges::any_of(copies, [&](const std::string& copy) { return fingerprints.of(copy) == print; });
    return copies.empty() || is_among_them ? "" : fingerprints.of(copies.front());
}

std::string EnvironmentReader::preloaded() {
    std::vector<std::string> libraries;
    for (const auto& path : split(environment("LD_PRELOAD"), ": "))
        libraries.push_back(trim(fs::path(path).filename().string() + ' ' + fingerprints.of(path)));
    return join(libraries, ", ");
}

Properties EnvironmentReader::of(const SeriesRecord& record) {
    const Build& build = record.build.value();
    const DeviceIdentity& device = record.device;
    Fingerprints libraries = record.libraries;
    for (const auto& [path, print] : device.files) {
        if (path.find(".so") != std::string::npos) libraries.emplace(path, print);
    }
    Properties settings{{"LD_PRELOAD", preloaded()}};
    for (const auto& [path, print] : libraries)
        settings[fs::path(path).filename()] = substitute_for(path, print, build.run_path);
    add_variables_read_by(libraries, settings);
    if (device.backend == host_backend && !build.inputs.empty()) {
        for (const auto& [path, print] : record.sources) {
            const auto language = language_of(path);
            if (language == Language::cpp || language == Language::fortran)
                add_compiler(*language, build, settings);
        }
        add_compiler(Language::c, build, settings);
        add_search_paths(record, settings);
    }
    if (device.id == "cpu-all" && lower_case(trim(environment("OMP_PROC_BIND"))) == "false")
        settings["OMP_PROC_BIND"] = "false";
    if (device.backend == "opencl") settings["the list of OpenCL drivers"] = registered_opencl_drivers();
    if (device.backend == "cuda") settings["CUDA_VISIBLE_DEVICES"] = other_card(device);
    std::erase_if(settings, [](const auto& entry) { return entry.second.empty(); });
    return settings;
}

}  // namespace perfcal
