#include "host/includes.h"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

#include "core/compiler_options.h"
#include "host/fingerprint.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

bool includes_by_macro(const fs::path& file) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        std::erase_if(line, [](unsigned char c) { return std::isspace(c) != 0; });
        if (line.starts_with("#include") && line.find_first_of("\"<") != std::strlen("#include")) return true;
    }
    return false;
}

/// In the folder and its subfolders, as far down as a header's name is likely to reach.
std::set<fs::path> headers_under(const fs::path& folder) {
    static const std::set<fs::path> endings{".h",  ".hh", ".hpp", ".cuh", ".clh",
                                            ".cl", ".cu", ".inc", ".inl"};
    std::set<fs::path> headers;
    std::error_code unreadable;
    for (fs::recursive_directory_iterator
             entry(folder, fs::directory_options::skip_permission_denied, unreadable),
         end;
         entry != end; entry.increment(unreadable)) {
        if (entry.depth() > 0) entry.disable_recursion_pending();
        if (endings.contains(entry->path().extension())) headers.insert(entry->path());
    }
    return headers;
}

/// Where the line's header is looked for, in order; nowhere if it names none.
std::vector<fs::path> candidates_of(const std::string& line, const fs::path& file,
                                    const std::vector<fs::path>& folders) {
    const size_t open = line.find_first_of("\"<");
    const size_t close = line.find_first_of("\">", open + 1);
    // A macro may name a header for a later #include.
    if (open == std::string::npos || close == std::string::npos || line.find('#') > open ||
        std::min(line.find("include"), line.find("define")) > open)
        return {};
    const std::string name = line.substr(open + 1, close - open - 1);
    std::vector<fs::path> candidates;
    if (line[open] == '"') candidates.push_back(file.parent_path() / name);
    for (const auto& folder : folders) candidates.push_back(folder / name);
    return candidates;
}

}  // namespace

Includes scan_includes(const Program& program) {
    const std::vector<std::string>& options = program.options;
    const std::vector<fs::path> folders = paths_in(options, PathOption::Kind::include_folder);
    Includes found;
    std::set<fs::path> seen;
    const auto add = [&](const fs::path& file) {
        std::error_code unreadable;
        if (!fs::is_regular_file(file, unreadable)) return false;
        if (seen.insert(fs::canonical(file)).second) found.files.push_back(tidy_path(file));
        return true;
    };
    std::ranges::for_each(program.sources, add);
    std::ranges::for_each(paths_in(options, PathOption::Kind::forced_include), add);
    for (size_t next = 0; next < found.files.size();) {
        const fs::path file = found.files[next++];
        std::ifstream stream(file);
        for (std::string line; std::getline(stream, line);) {
            const std::vector<fs::path> candidates = candidates_of(line, file, folders);
            const auto first = std::ranges::find_if(candidates, add);
            if (first == candidates.end()) continue;
            found.shadowing_paths.insert(candidates.begin(), first);
            std::for_each(first + 1, candidates.end(), add);
        }
    }
    return found;
}

std::vector<fs::path> with_possible_includes(Program program) {
    std::vector<std::string>& options = program.options;
    for (const fs::path source : program.sources) options.push_back("-I" + source.parent_path().string());
    if (auto files = scan_includes(program).files; std::ranges::none_of(files, includes_by_macro))
        return files;
    for (const auto& folder : paths_in(options, PathOption::Kind::include_folder)) {
        for (const auto& header : headers_under(folder)) options.push_back("-include" + header.string());
    }
    return scan_includes(program).files;
}

}  // namespace perfcal
