#pragma once

#include "spec/application.h"

namespace perfcal {

/// A matrix's side, and the tiles to try for it, ascending.
struct Tiling {
    int64_t n = 0;
    std::vector<int64_t> tiles;

    /// The last one is padded.
    int64_t tiles_a_side(int64_t tile) const { return (n + tile - 1) / tile; }
};

/// From "n=23040" and perhaps "tile=960,1440". Throws `Error`.
Tiling choose_tiling(const Application& application, const std::vector<std::string>& words);

}  // namespace perfcal
