#pragma once

#include "bench/worker/fixture.h"
#include "bench/worker/workspace.h"

namespace perfcal {

/// A few copies between buffers of random bytes. The same copies, replayed on the host, say what every byte
/// of every buffer must then be.
class CopyProbe final : public Fixture {
public:
    CopyProbe(Workspace& workspace, const ProbeJob& job, uint64_t seed);

    void reset_outputs() override;
    void verify(Measured& result) override;

private:
    struct Buffer {
        std::string name;
        Region region;
        size_t origin = 0;  ///< what is added to an offset within it, when a wrong byte is reported
        std::vector<std::byte> expected;
    };

    struct Step {
        size_t to;  ///< a buffer's index
        size_t from;
        int queue = 0;
        std::optional<Rectangle> rectangle;
    };

    void plan_streams(size_t bytes);
    void plan_pitched(CopyDirection direction, size_t rows);
    void plan_far_offsets(size_t offset);
    size_t add(std::string name, Region region, size_t origin = 0);
    void enqueue(const Step& step);

    Workspace& workspace_;
    Arena& pinned_;
    uint64_t seed_;
    std::unique_ptr<Memory> own_memory_;
    std::vector<Buffer> buffers_;
    std::vector<Step> steps_;
};

}  // namespace perfcal
