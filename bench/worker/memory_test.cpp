#include "bench/worker/memory_test.h"

#include <fmt/format.h>

#include <algorithm>

#include "bench/worker/comparison.h"
#include "bench/worker/fault.h"
#include "core/stopwatch.h"
#include "core/text.h"

namespace perfcal {
namespace {

constexpr int64_t block_bytes = 64 * mib;
constexpr int64_t left_for_driver = 256 * mib;
constexpr int most_passes = 4;

// Allocating and filling is at most this much of the first two passes, which every block must have.
constexpr double share_for_first_fill = 0.4;

class MemoryTest {
public:
    MemoryTest(Workspace& workspace, uint64_t seed, const Announce& announce)
        : workspace_(workspace), seed_(seed), announce_(announce) {}

    /// And fills it, since some drivers find only then that they have no room.
    bool add_block() {
        try {
            blocks_.push_back(workspace_.device().allocate(block_bytes));
        } catch (const SkipSize&) {
            return false;
        }
        try {
            fill(blocks_.size() - 1, 0);
        } catch (const SkipSize&) {
            blocks_.pop_back();
            return false;
        }
        return true;
    }

    void run_pass(int pass) {
        for (size_t block = 0; block < blocks_.size() && pass > 0; ++block) fill(block, pass);
        for (size_t block = 0; block < blocks_.size(); ++block) verify(block, pass);
    }

    int64_t bytes() const { return std::ssize(blocks_) * block_bytes; }

private:
    Region region_of(size_t block) const { return {blocks_[block].get(), 0, block_bytes}; }

    Pattern pattern_of(size_t block, int pass) const {
        return {pass % 2 == 0 ? Pattern::Kind::bytes : Pattern::Kind::inverted_bytes, ElementType::u8,
                mix(mix(seed_, pass / 2), block)};
    }

    void fill(size_t block, int pass) {
        announce_(Phase::prepare);
        workspace_.fill(region_of(block), pattern_of(block, pass));
    }

    void verify(size_t block, int pass) {
        announce_(Phase::verify);
        const Region region = region_of(block);
        const Pattern pattern = pattern_of(block, pass);
        DeviceVerifier* verifier = workspace_.verifier_for(region);
        if (verifier != nullptr && verifier->holds(region, pattern)) return;
        Comparison comparison(ElementType::u8);
        workspace_.compare(region, pattern, comparison);
        const size_t start = block * block_bytes;
        if (comparison.wrong_count() != 0) {
            throw Fault(
                Outcome::wrong_result,
                fmt::format("the byte at offset {} of the tested memory {} ({} of the {} around it wrong)",
                            start + comparison.first_wrong(), comparison.complaint(),
                            counted(comparison.wrong_count(), "byte"), format_bytes(block_bytes)));
        }
        // Only a verifier that reads the same block well the next time can be believed.
        if (verifier != nullptr && verifier->holds(region, pattern))
            throw Fault(
                Outcome::wrong_result,
                fmt::format("the {} at offset {} of the tested memory read back wrong once, then right",
                            format_bytes(block_bytes), start));
    }

    Workspace& workspace_;
    uint64_t seed_;
    const Announce& announce_;
    std::vector<std::unique_ptr<Memory>> blocks_;
};

}  // namespace

void test_memory(Workspace& workspace, const MemoryJob& job, uint64_t seed, const Announce& announce,
                 Measured& result) {
    MemoryTest test(workspace, seed, announce);
    result.free_bytes = workspace.device().free_bytes();
    const int64_t most_bytes = result.free_bytes > 0
                                   ? std::min(job.most_bytes, result.free_bytes - left_for_driver)
                                   : job.most_bytes;
    if (most_bytes < block_bytes || !test.add_block())
        throw SkipSize("too little of its memory is free for a test");
    const Stopwatch spent;  // from here, as the first block may have waited for the verifier's compiler
    while (test.bytes() + block_bytes <= most_bytes && spent.seconds() < share_for_first_fill * job.seconds &&
           test.add_block())
        continue;
    for (int pass = 0; pass < most_passes && (pass < 2 || spent.seconds() < job.seconds / 2); ++pass)
        test.run_pass(pass);
    result.tested_bytes = test.bytes();
}

}  // namespace perfcal
