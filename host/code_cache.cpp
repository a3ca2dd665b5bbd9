#include "host/code_cache.h"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <random>

#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t most_bytes = 256 * mib;
constexpr size_t hash_length = 16;

fs::path users_caches() {
    return environment("XDG_CACHE_HOME", environment("HOME", "/nonexistent") + "/.cache");
}

fs::path cache_folder() {
    return users_caches() / "perfcal" / "code";
}

}  // namespace

bool can_write_caches() {
    std::error_code ignored;
    fs::create_directories(users_caches(), ignored);
    return access(users_caches().c_str(), W_OK | X_OK) == 0 && fs::is_directory(users_caches(), ignored);
}

std::string read_cached_code(std::string_view key) {
    const fs::path path = cache_folder() / hash_text(key);
    const std::string file = read_file(path);
    if (file.size() <= hash_length || !file.starts_with(hash_text(file.substr(hash_length)))) return "";
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return file.substr(hash_length);
}

void cache_code(std::string_view key, std::string_view bytes) {
    const fs::path path = cache_folder() / hash_text(key);
    const fs::path draft = fmt::format("{}.{}", path.string(), std::random_device{}());
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    if ((std::ofstream(draft, std::ios::binary) << hash_text(bytes) << bytes).flush())
        fs::rename(draft, path, ignored);
    fs::remove(draft, ignored);
}

void trim_code_cache() {
    std::error_code ignored;
    std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> from_newest;
    for (const auto& entry : fs::directory_iterator(cache_folder(), ignored)) {
        from_newest.emplace(entry.last_write_time(ignored), entry);
    }
    uintmax_t total = 0;
    for (const auto& [time, entry] : from_newest) {
        if (const uintmax_t bytes = entry.file_size(ignored); !ignored) total += bytes;
        if (total > most_bytes) fs::remove(entry, ignored);
    }
}

}  // namespace perfcal
