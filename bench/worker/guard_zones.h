#pragma once

#include "bench/worker/workspace.h"

namespace perfcal {

/// Known values just before and past buffers, which a stray write changes. All the zones travel together,
/// since waiting for a copy costs far more than its bytes.
class GuardZones {
public:
    struct Buffer {
        Region region;  ///< from an `Arena`
        ElementType type;
        std::string name;
    };

    /// Writes the zones.
    GuardZones(Workspace& workspace, std::vector<Buffer> buffers, uint64_t seed);

    /// Throws `Fault` if any has changed.
    void check() const;

private:
    /// Each buffer has two: first the one before it.
    Region zone(size_t index) const;

    Workspace* workspace_;
    std::vector<Buffer> buffers_;
    std::vector<std::byte> expected_;
};

}  // namespace perfcal
