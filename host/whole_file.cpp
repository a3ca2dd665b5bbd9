#include "host/whole_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fstream>

#include "core/error.h"
#include "host/descriptor.h"

namespace perfcal {

namespace fs = std::filesystem;

namespace {

[[noreturn]] void refuse(const fs::path& path, const std::string& reason) {
    throw Error("{} cannot be written: {}; check the folder and its free space", path.string(), reason);
}

/// Or a crash of the machine could leave the new name on an empty file. Network file systems report a full
/// disk only here.
bool reaches_disk(const fs::path& path) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file.get() >= 0 && (fsync(file.get()) == 0 || errno == EINVAL);
}

/// A device or a pipe cannot be replaced.
bool is_written_in_place(const fs::path& path) {
    std::error_code absent;
    return fs::exists(path, absent) && !fs::is_regular_file(path, absent);
}

bool is_database(const fs::path& path) {
    constexpr std::string_view magic = "SQLite format 3";
    std::string start(magic.size(), ' ');
    std::ifstream(path).read(start.data(), std::ssize(start));
    return start == magic;
}

}  // namespace

void require_writable(const fs::path& path) {
    std::error_code unreadable;
    if (path == "-") throw Error("this cannot go to standard output; name a file");
    if (fs::is_directory(path, unreadable)) throw Error("{} is a folder; name a file", path.string());
    if (is_written_in_place(path)) return;
    if (is_database(path)) throw Error("{} is a database; write to another file", path.string());
    if (access(fs::weakly_canonical(fs::absolute(path), unreadable).parent_path().c_str(), W_OK) != 0)
        refuse(path, std::strerror(errno));
}

void make_whole_file(const fs::path& path, const std::function<void(const fs::path&)>& make) {
    require_writable(path);
    const fs::path target = fs::weakly_canonical(path);  // a link leads to the file that is replaced
    const fs::path draft = fmt::format("{}.{}.part", target.string(), getpid());
    try {
        make(draft);
        if (!reaches_disk(draft) || std::rename(draft.c_str(), target.c_str()) != 0)
            refuse(path, std::strerror(errno));
    } catch (...) {
        std::error_code ignored;
        fs::remove(draft, ignored);
        throw;
    }
}

void write_whole_file(const fs::path& path, const Contents& write) {
    const auto write_to = [&](const fs::path& file) {
        std::ofstream out(file, std::ios::binary);
        if (out) write(out);
        out.close();
        if (!out) refuse(path, std::strerror(errno));
    };
    is_written_in_place(path) ? write_to(path) : make_whole_file(path, write_to);
}

void write_whole_file(const fs::path& path, std::string_view text) {
    write_whole_file(path, [&](std::ostream& out) { out << text; });
}

}  // namespace perfcal
