// Kernels whose first or repeated executions are not like those of a real task.

#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class RealWork : public ProgramTest {
public:
    /// A body that spins for `us`, which its first statements set. Load only adds to that.
    static std::string spinning(const std::string& statements) {
        return statements + sound_loop + R"(struct timespec a0, b0; clock_gettime(CLOCK_MONOTONIC, &a0);
            do clock_gettime(CLOCK_MONOTONIC, &b0);
            while ((b0.tv_sec - a0.tv_sec) * 1e6 + (b0.tv_nsec - a0.tv_nsec) / 1e3 < us);)";
    }

    double served_us(const std::string& variant) const {
        return answer({"predict", "scale", "n=1024", "--variant", variant})
            .at("predictions")
            .at(0)
            .at("time_us");
    }
};

TEST_F(RealWork, ASlowStartAtEachSizeIsNotServed) {
    const auto slow_for = [](int calls) {
        return spinning(fmt::format(
            "static char calls[2000]; double us = calls[len] < {} ? (++calls[len], 10000) : 100;", calls));
    };
    write_scale("cpu", {{"three", slow_for(3)}, {"eight", slow_for(8)}}, "from = 1024, to = 1032");
    answer({"calibrate", "scale.toml", "--device", "cpu"});
    EXPECT_LT(served_us("three"), 3000);
    EXPECT_LT(served_us("eight"), 3000);
}

TEST_F(RealWork, AKernelThatIsQuickOnlyOnARepeatedInputIsTimedOnFreshOnes) {
    write_scale(
        "cpu",
        {{"memorises", spinning("static float last; double us = x[7] == last ? 20 : 1000; last = x[7];")}},
        "from = 1024, to = 1100");
    answer({"calibrate", "scale.toml", "--device", "cpu", "--target-error", "50%"});
    EXPECT_GT(served_us("memorises"), 900);
    // One disturbed comparison of five is enough to hide it at a size, but not at most of them.
    EXPECT_EQ(sql("SELECT avg(median_us > 900) > 0.7 FROM timing"), Words{"1"});
}

TEST_F(RealWork, FreshInputsDoNotHideThatAReadOnlyOneWasChanged) {
    std::vector<Variation> variations;
    for (const int call : {2, 5, 11, 12}) {
        variations.push_back(
            {fmt::format("call_{}", call),
             sound_loop + fmt::format("static int calls; if (++calls == {}) ((float *)x)[0] = 77;", call)});
    }
    write_scale("cpu", variations, "from = 1024, to = 1024");
    const json results = answer({"calibrate", "scale.toml", "--device", "cpu"}, 1).at("results");
    for (const json& result : results)
        EXPECT_THAT(result.value("cause", ""), HasSubstr("read-only input: x[0]")) << result;
}

}  // namespace
}  // namespace perfcal::test
