#include "core/includes.h"

#include <cstring>
#include <fstream>
#include <set>

#include "core/fingerprint.h"

namespace perfcal {

namespace fs = std::filesystem;

std::vector<fs::path> with_local_includes(const fs::path& source, const std::vector<std::string>& options) {
    std::vector<fs::path> files;
    std::set<fs::path> seen;
    const auto add = [&](const fs::path& file) {
        std::error_code unreadable;
        if (fs::is_regular_file(file, unreadable) && seen.insert(fs::canonical(file)).second) {
            files.push_back(tidy_path(file));
        }
    };
    add(source);
    for (size_t next = 0; next < files.size();) {
        const fs::path file = files[next++];
        std::ifstream stream(file);
        for (std::string line; std::getline(stream, line);) {
            const size_t open = line.find_first_of("\"<");
            const size_t close = line.find_first_of("\">", open + 1);
            // A macro may name a header for a later #include.
            if (open == std::string::npos || close == std::string::npos || line.find('#') > open ||
                std::min(line.find("include"), line.find("define")) > open)
                continue;
            const std::string name = line.substr(open + 1, close - open - 1);
            if (line[open] == '"') add(file.parent_path() / name);
            for (const auto& option : options) {
                if (option.starts_with("-I")) add(fs::path(option.substr(2)) / name);
            }
        }
    }
    return files;
}

bool includes_by_macro(const fs::path& file) {
    std::ifstream stream(file);
    for (std::string line; std::getline(stream, line);) {
        std::erase_if(line, [](unsigned char c) { return std::isspace(c) != 0; });
        if (line.starts_with("#include") && line.find_first_of("\"<") != std::strlen("#include")) return true;
    }
    return false;
}

}  // namespace perfcal
