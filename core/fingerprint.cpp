#include "core/fingerprint.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <cstring>
#include <fstream>
#include <set>

#include "core/text.h"
#include "core/units.h"

namespace perfcal {

namespace fs = std::filesystem;

constexpr int64_t largest_source = 256 * mib;

std::string hash_text(std::string_view text) {
    return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

std::string hash_files(const std::vector<fs::path>& files) {
    std::string hashes;
    for (const auto& file : files) hashes += fingerprint(file);
    return hash_text(hashes);
}

std::string fingerprint(const fs::path& file) {
    std::error_code unreadable;
    if (!fs::is_regular_file(file, unreadable)) return "";
    std::ifstream stream(file, std::ios::binary);
    if (!stream) return "";
    const auto size = fs::file_size(file, unreadable);
    std::string magic(4, '\0');
    stream.read(magic.data(), std::ssize(magic)).seekg(0);
    if (static_cast<int64_t>(size) <= (magic == "\177ELF" ? mib : largest_source))
        return hash_text(read_file(file));
    // A library's build id and layout are at its start, and its section table at its end.
    constexpr std::streamsize edge = 64 * kib;
    std::string edges(2 * edge, '\0');
    stream.read(edges.data(), edge).seekg(-edge, std::ios::end).read(edges.data() + edge, edge);
    return hash_text(edges + std::to_string(size));
}

fs::path tidy_path(const fs::path& file) {
    std::error_code unreadable;
    const fs::path folder = fs::weakly_canonical(fs::absolute(file).parent_path(), unreadable);
    return unreadable ? fs::absolute(file) : folder / file.filename();
}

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
