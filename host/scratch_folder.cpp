#include "host/scratch_folder.h"

#include <cstring>

#include "core/error.h"
#include "core/text.h"

namespace perfcal {

namespace fs = std::filesystem;

ScratchFolder::ScratchFolder() {
    std::string name = fs::absolute(environment("TMPDIR", "/tmp")) / "perfcal-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw Error("cannot make {}: {}; set TMPDIR to a writable folder", name, std::strerror(errno));
    }
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

void keep_compiler_caches_in(const fs::path& folder) {
    // NVIDIA, PoCL, Intel, AMD, Mesa, ccache, and whatever follows the XDG convention.
    for (const char* name : {"CUDA_CACHE_PATH", "POCL_CACHE_DIR", "NEO_CACHE_DIR", "AMD_COMGR_CACHE_DIR",
                             "MESA_SHADER_CACHE_DIR", "CCACHE_DIR", "XDG_CACHE_HOME"}) {
        setenv(name, folder.c_str(), 1);
    }
}

}  // namespace perfcal
