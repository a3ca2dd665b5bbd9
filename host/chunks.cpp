#include "host/chunks.h"

#define ZLIB_CONST
#include <zlib.h>

#include <cstring>
#include <memory>
#include <vector>

#include "core/error.h"
#include "core/units.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t largest_input = 2 * gib;

auto open_unpacking(const fs::path& path) {
    return std::unique_ptr<gzFile_s, int (*)(gzFile)>(gzopen(path.c_str(), "rbe"), gzclose);
}

}  // namespace

void read_in_chunks(const fs::path& path, std::string_view format,
                    const std::function<void(std::string_view)>& take) {
    const auto file = open_unpacking(path);
    if (!file) throw Error("{} cannot be read: {}; check the path", path.string(), std::strerror(errno));
    if (fs::is_directory(path)) throw Error("{} is a folder; name a {} file", path.string(), format);
    std::vector<char> chunk(256 * kib);
    for (int count = 0; (count = gzread(file.get(), chunk.data(), chunk.size())) > 0;)
        take({chunk.data(), static_cast<size_t>(count)});
    int status = Z_OK;
    gzerror(file.get(), &status);
    if (status == Z_ERRNO) throw Error("{} cannot be read to its end; check the disk", path.string());
    if (status != Z_OK)
        throw Error("{} is {}; copy or make it again", path.string(),
                    status == Z_BUF_ERROR ? "cut short" : "corrupt");
}

std::string start_of(const fs::path& path) {
    std::error_code unreadable;
    if (!fs::is_regular_file(path, unreadable)) return "";
    std::string start(16 * kib, '\0');
    const auto file = open_unpacking(path);
    start.resize(file ? std::max(0, gzread(file.get(), start.data(), start.size())) : 0);
    return start;
}

bool is_gzipped(const fs::path& path) {
    std::error_code unreadable;
    if (!fs::is_regular_file(path, unreadable)) return false;
    const auto file = open_unpacking(path);
    return file && gzdirect(file.get()) == 0;
}

void require_fair_size(const fs::path& path) {
    constexpr uintmax_t greatest_expansion = 1032;  // of deflate
    const auto require = [&](uintmax_t bytes) {
        if (bytes > largest_input) throw Error("{} holds more than 2 GiB; split it", path.string());
    };
    if (!is_gzipped(path)) return require(fs::file_size(path));
    if (fs::file_size(path) * greatest_expansion <= largest_input) return;
    uintmax_t bytes = 0;
    read_in_chunks(path, "packed", [&](std::string_view chunk) { require(bytes += chunk.size()); });
}

std::string gzipped(std::string_view bytes) {
    constexpr int gzip_wrapper = 16;
    constexpr int default_memory_level = 8;
    z_stream stream{};
    if (bytes.size() > largest_input ||
        deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + gzip_wrapper,
                     default_memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw Error("{} is too much to compress; the limit is 2 GiB",
                    format_bytes(static_cast<double>(bytes.size())));
    }
    std::string packed(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = bytes.size();
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = packed.size();
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    deflateEnd(&stream);
    return packed;
}

}  // namespace perfcal
