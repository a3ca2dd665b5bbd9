#include "cli/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "bench/protocol/descriptor.h"
#include "cli/commands/commands.h"
#include "core/error.h"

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

}  // namespace

void make_whole_file(const fs::path& path, const std::function<void(const fs::path&)>& make) {
    const fs::path target = fs::weakly_canonical(path);  // a link leads to the file that is replaced
    const fs::path draft = fmt::format("{}.{}.part", target.string(), getpid());
    if (access(fs::absolute(target).parent_path().c_str(), W_OK) != 0) refuse(path, std::strerror(errno));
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

void write_whole_file(const fs::path& path, const fs::path& database,
                      const std::function<void(std::ostream&)>& write) {
    std::error_code error;
    if (fs::equivalent(path, database, error))
        throw Error("{} is the database; write to another file", path.string());
    const auto write_to = [&](const fs::path& file) {
        std::ofstream out(file, std::ios::binary);
        if (out) write(out);
        out.close();
        if (!out) refuse(path, std::strerror(errno));
    };
    // A device or a pipe cannot be replaced.
    fs::exists(path, error) && !fs::is_regular_file(path, error) ? write_to(path)
                                                                 : make_whole_file(path, write_to);
}

bool ExportOptions::is_to_terminal(const CommonOptions& common) const {
    if (!file.empty() && file != "-") return false;
    if (common.json) throw Error("--json needs standard output for itself; name a file with -o");
    return true;
}

void ExportOptions::write(const CommonOptions& common,
                          const std::function<void(std::ostream&)>& contents) const {
    if (!is_to_terminal(common)) return write_whole_file(file, common.database_path(), contents);
    contents(std::cout);
    if (!std::cout.flush()) throw Error("standard output cannot be written; check free space");
}

}  // namespace perfcal
