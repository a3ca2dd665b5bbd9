#include "core/fingerprint.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <fstream>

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

}  // namespace perfcal
