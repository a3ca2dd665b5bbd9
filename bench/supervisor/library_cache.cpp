#include "bench/supervisor/library_cache.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "bench/supervisor/child.h"
#include "core/text.h"
#include "host/code_cache.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

bool is_plain(const std::string& option) {
    const auto starts = [&](const char* start) { return option.starts_with(start) && option != start; };
    return std::ranges::any_of(
               std::array{"-D", "-U", "-O", "-f", "-m", "-I/", "-isystem/", "-iquote/", "-std=", "-arch="},
               starts) &&
           std::ranges::none_of(std::array{"-fprofile", "-fauto-profile", "-fplugin"}, starts);
}

/// The words after the colon of a rule for make.
std::vector<std::string> prerequisites_of(const std::string& rule) {
    std::string text = replace_all(replace_all(replace_all(rule, "\\\n", " "), "$$", "$"), "\\#", "#");
    std::vector<std::string> paths = split(replace_all(text.erase(0, text.find(": ") + 1), "\\ ", "\x1f"));
    for (auto& path : paths) path = replace_all(path, "\x1f", " ");
    return paths;
}

/// A linker's rule has one to a line, and not every linker escapes their spaces.
std::vector<std::string> linked_files(const std::string& rule) {
    std::istringstream lines(rule);
    std::vector<std::string> paths;
    std::string line;
    for (std::getline(lines, line); line.ends_with('\\') && std::getline(lines, line);)
        paths.push_back(replace_all(trim(line.substr(0, line.find_last_not_of('\\') + 1)), "\\ ", " "));
    return paths;
}

fs::path linker_list(const fs::path& library) {
    return LibraryCache::work_folder(library) / "linked";
}

}  // namespace

std::string LibraryCache::linker_listing(const fs::path& library) {
    return "--dependency-file=" + linker_list(library).string();
}

bool LibraryCache::can_linker_list(const std::vector<std::string>& compiler) {
    const auto [entry, is_new] = listing_linkers_.try_emplace(compiler);
    if (is_new) {
        std::vector<std::string> command = compiler;
        command.insert(command.end(), {"-Xlinker", "--dependency-file=/dev/null", "-Xlinker", "--version"});
        entry->second = output_of(command).has_value();
    }
    return entry->second;
}

const std::string& LibraryCache::description_of(const std::vector<std::string>& compiler) {
    const auto [entry, is_new] = compilers_.try_emplace(join(compiler, "\n"));
    if (is_new) {
        // This prints the version, the passes' paths and what -march=native stands for, and runs nothing.
        std::vector<std::string> command = compiler;
        const bool is_nvcc = fs::path(compiler.front()).filename() == "nvcc";
        std::ranges::copy(split(is_nvcc ? "--version" : "-### -march=native -E -x c /dev/null"),
                          std::back_inserter(command));
        entry->second = output_of(command).value_or("");
    }
    return entry->second;
}

std::string LibraryCache::key_of(const std::vector<std::string>& compiler,
                                 const std::vector<std::string>& options) {
    if (description_of(compiler).empty() || !std::ranges::all_of(options, is_plain)) return "";
    // An entry is only as good as its stubs and its list of inputs, so this number changes with how those are
    // made.
    std::string key = join(compiler, "\n") + description_of(compiler) + "layout 2";
    for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH"})
        key += '\n' + environment(name);
    return key;
}

std::optional<Fingerprints> LibraryCache::restore(const std::string& key, const fs::path& library) {
    const std::string entry = key.empty() ? "" : read_cached_code(key);
    const size_t end = entry.find('\0');
    if (end == std::string::npos) return std::nullopt;
    Fingerprints inputs;
    std::istringstream lines(entry.substr(0, end));
    for (std::string path, print; std::getline(lines, path) && std::getline(lines, print);) {
        if (fingerprints_.of(path) != print) return std::nullopt;
        inputs[path] = print;
    }
    if (!(std::ofstream(library, std::ios::binary) << std::string_view(entry).substr(end + 1)).flush())
        return std::nullopt;
    return inputs;
}

Fingerprints LibraryCache::store(const std::string& key, const fs::path& library) {
    std::vector<std::string> paths = linked_files(read_file(linker_list(library)));
    for (const auto& list : fs::directory_iterator(work_folder(library))) {
        if (list.path().extension() == ".d")
            std::ranges::move(prerequisites_of(read_file(list)), std::back_inserter(paths));
    }
    Fingerprints inputs;
    bool has_settled = true;
    for (std::string path : paths) {
        std::error_code gone;  // as the compiler's own temporary files are
        if (path.starts_with("/proc/")) path = fs::canonical(path, gone);
        const auto written = fs::last_write_time(path, gone);
        if (gone || fs::equivalent(fs::path(path).parent_path(), work_folder(library), gone)) continue;
        // It may have been saved again after the compiler read it.
        has_settled &= written <= start_;
        const std::string tidy = tidy_path(path);
        inputs[tidy] = fingerprints_.of(tidy);
    }
    std::string entry;
    for (const auto& [path, print] : inputs) entry += path + '\n' + print + '\n';
    if (has_settled && !key.empty() && !entry.empty()) cache_code(key, entry + '\0' + read_file(library));
    return inputs;
}

}  // namespace perfcal
