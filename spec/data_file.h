#pragma once

#include "core/codelet.h"

namespace perfcal {

/// An array in a NumPy `.npy` file or a raw one.
struct StoredArray {
    DataFile file;
    int64_t count = 0;
    std::vector<int64_t> shape;  ///< a raw file has one side
};

/// Reads only its header. Throws `Error` with the fix unless the file holds whole elements of that type.
StoredArray read_array_header(const std::filesystem::path& path, ElementType type);

}  // namespace perfcal
