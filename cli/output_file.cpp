#include "cli/output_file.h"

#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>

#include "cli/commands/commands.h"
#include "core/error.h"

namespace perfcal {

namespace fs = std::filesystem;

void write_whole_file(const fs::path& path, const fs::path& database,
                      const std::function<void(std::ostream&)>& write) {
    std::error_code error;
    if (fs::equivalent(path, database, error))
        throw Error("{} is the database; write to another file", path.string());
    // A device or a pipe cannot be replaced, and a link leads to the file that is.
    const bool is_special = fs::exists(path, error) && !fs::is_regular_file(path, error);
    const fs::path target = is_special ? path : fs::weakly_canonical(path);
    const fs::path draft = is_special ? path : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));

    std::ofstream out(draft, std::ios::binary);
    if (out) write(out);
    out.close();
    error = out ? std::error_code{} : std::error_code(errno, std::generic_category());
    if (!error && !is_special) fs::rename(draft, target, error);
    if (!error) return;
    if (std::error_code ignored; !is_special) fs::remove(draft, ignored);
    throw Error("{} cannot be written: {}; check the folder and its free space", path.string(),
                error.message());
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
