#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "core/error.h"
#include "host/descriptor.h"

namespace perfcal {

/// A file in memory, which this process's children can open by its path. It needs no room on any disk, and
/// leaves nothing behind.
class MemoryFile {
public:
    MemoryFile() : descriptor_(memfd_create("perfcal", MFD_CLOEXEC)) {
        if (descriptor_.get() < 0) throw Error("cannot make a file in memory: {}", std::strerror(errno));
    }

    std::string path() const { return descriptor_.path(); }

private:
    Descriptor descriptor_;
};

}  // namespace perfcal
