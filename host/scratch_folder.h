#pragma once

#include <filesystem>

namespace perfcal {

/// A new folder under $TMPDIR, which goes with this object.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();

    const std::filesystem::path& path() const { return path_; }

private:
    std::filesystem::path path_;
};

/// Every child from now on has its compilers' caches in the folder, so that none serves an older driver's
/// code.
void keep_compiler_caches_in(const std::filesystem::path& folder);

}  // namespace perfcal
