#include "bench/supervisor/library_cache.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "bench/supervisor/child.h"
#include "core/code_cache.h"
#include "core/text.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

bool is_plain(const std::string& option) {
    const auto starts = [&](const char* start) { return option.starts_with(start) && option != start; };
    return std::ranges::any_of(std::array{"-D", "-U", "-O", "-f", "-m", "-I/", "-std="}, starts) &&
           std::ranges::none_of(std::array{"-fprofile", "-fauto-profile", "-fplugin"}, starts);
}

/// The words after the colon of a rule for make.
std::vector<std::string> prerequisites_of(const std::string& rule) {
    std::string text = replace_all(replace_all(replace_all(rule, "\\\n", " "), "$$", "$"), "\\#", "#");
    std::istringstream words(replace_all(text.erase(0, text.find(": ") + 1), "\\ ", "\x1f"));
    std::vector<std::string> paths;
    for (std::string word; words >> word;) paths.push_back(replace_all(word, "\x1f", " "));
    return paths;
}

}  // namespace

const std::string& LibraryCache::print_of(const std::string& path) {
    const auto [entry, is_new] = prints_.try_emplace(path);
    if (is_new) entry->second = fingerprint(path);
    return entry->second;
}

std::string LibraryCache::key_of(const std::vector<std::string>& compiler,
                                 const std::vector<std::string>& options) {
    const auto [entry, is_new] = compilers_.try_emplace(join(compiler, "\n"));
    if (is_new) {
        // This prints the version, the passes' paths and what -march=native stands for, and runs nothing.
        std::vector<std::string> command = compiler;
        command.insert(command.end(), {"-###", "-march=native", "-E", "-x", "c", "/dev/null"});
        Child child(command);
        if (child.wait_for_end(5, {}) && child.kill() == 0) entry->second = child.take_output();
    }
    if (entry->second.empty() || !std::ranges::all_of(options, is_plain)) return "";
    std::string key = entry->first + entry->second;
    for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH"})
        key += '\n' + environment(name);
    return key;
}

bool LibraryCache::restore(const std::string& key, const fs::path& library) {
    const std::string entry = read_cached_code(key);
    const size_t end = entry.find('\0');
    if (end == std::string::npos) return false;
    std::istringstream lines(entry.substr(0, end));
    for (std::string path, print; std::getline(lines, path) && std::getline(lines, print);) {
        if (print_of(path) != print) return false;
    }
    return (std::ofstream(library, std::ios::binary) << std::string_view(entry).substr(end + 1))
        .flush()
        .good();
}

void LibraryCache::store(const std::string& key, const fs::path& library, const fs::path& dependencies) {
    std::string entry;
    for (const auto& path : prerequisites_of(read_file(dependencies))) {
        if (fs::path(path).parent_path() == dependencies.parent_path()) continue;
        // It may have been saved again after the compiler read it.
        std::error_code error;
        if (fs::last_write_time(path, error) > start_ || error || print_of(path).empty()) return;
        entry += path + '\n' + print_of(path) + '\n';
    }
    if (!entry.empty()) cache_code(key, entry + '\0' + read_file(library));
}

}  // namespace perfcal
