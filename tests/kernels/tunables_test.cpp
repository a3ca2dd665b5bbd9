#include "tests/support/program.h"

namespace perfcal::test {
namespace {

using SlowBuiltIns = ProgramTest;

TEST_F(SlowBuiltIns, ConfigurationsDrawnAtRandomGiveRightResults) {
    for (const char* name : {"aligned_copy", "blackscholes", "convolution", "dot", "histogram", "scan",
                             "sgemm", "sort", "spmv", "stencil", "transpose", "triad"}) {
        const json tuned = answer(
            {"tune", name, "--at", "n=333", "--strategy", "random", "--evaluations", "12", "--seed", "1"});
        EXPECT_FALSE(tuned.at("trace").empty()) << name;
        for (const auto& each : tuned.at("trace")) {
            EXPECT_THAT(each.at("outcome"), testing::AnyOf("ok", "unsupported")) << each;
        }
    }
}

}  // namespace
}  // namespace perfcal::test
