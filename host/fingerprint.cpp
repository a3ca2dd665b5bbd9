#include "host/fingerprint.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <ctime>
#include <fstream>
#include <memory>

#include "core/text.h"
#include "core/units.h"
#include "host/code_cache.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr int64_t least_large_file = mib + 1;
constexpr int64_t least_large_source = 256 * mib + 1;
constexpr time_t settled_s = 2;  // a file system's clock may give two changes within this the same time

std::string hash_stream(std::ifstream& stream) {
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_64bits_reset(state.get());
    std::string block(256 * kib, '\0');
    while (stream.read(block.data(), std::ssize(block)).gcount() > 0)
        XXH3_64bits_update(state.get(), block.data(), static_cast<size_t>(stream.gcount()));
    return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

/// A library's starts with a hash of its two ends, which is all that format 1 stored.
std::string large_fingerprint(std::ifstream& stream, int64_t size) {
    constexpr std::streamsize edge = 64 * kib;
    std::string ends(2 * edge, '\0');
    stream.read(ends.data(), edge).seekg(-edge, std::ios::end).read(ends.data() + edge, edge).seekg(0);
    const bool has_prefix = ends.starts_with("\177ELF") || size >= least_large_source;
    return (has_prefix ? hash_text(ends + std::to_string(size)) : "") + hash_stream(stream);
}

}  // namespace

std::string hash_files(const std::vector<fs::path>& files) {
    std::string hashes;
    for (const auto& file : files) hashes += fingerprint(file);
    return hash_text(hashes);
}

std::string fingerprint(const fs::path& file) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
    std::ifstream stream(file, std::ios::binary);
    if (!stream) return "";
    if (status.st_size < least_large_file) return hash_text(read_file(file));

    // No write can leave the time of the last change of status as it was.
    const std::string key = fmt::format("fingerprint {} {} {} {}.{} {}.{}", file.string(), status.st_ino,
                                        status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                                        status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    std::string print = read_cached_code(key);
    if (!print.empty()) return print;
    const bool has_settled = std::time(nullptr) - status.st_ctim.tv_sec > settled_s;
    print = large_fingerprint(stream, status.st_size);
    if (has_settled) cache_code(key, print);
    return print;
}

fs::path tidy_path(const fs::path& file) {
    fs::path tidy;
    std::error_code unreadable;
    for (const auto& part : fs::absolute(file)) {
        if (part == "..") {
            tidy = fs::weakly_canonical(tidy, unreadable).parent_path();
        } else if (part != ".") {
            tidy /= part;
        }
    }
    return unreadable ? fs::absolute(file) : tidy;
}

}  // namespace perfcal
