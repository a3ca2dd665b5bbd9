// Qualifying PoCL, then the same driver under a shim that breaks it.

#include "tests/support/qualifying.h"

namespace perfcal::test {
namespace {

using testing::ElementsAre;

class Upgrade : public Qualifying {
public:
    void SetUp() override {
        REQUIRE_BACKEND("opencl");
        environment["LD_PRELOAD"] = build_folder() / "lib" / "libfaulty_driver.so";
    }

    json across(const std::string& fault, Words arguments, bool expects_finding = true) {
        arguments.insert(arguments.end(), {"--device", "opencl0", "--label", "old", "--budget", "1h"});
        baseline = qualify(arguments);
        environment["DRIVER_FAULT"] = "upgraded " + fault;
        return qualify({"--label", "new", "--against", "old"}, expects_finding);
    }

    json baseline;
};

TEST_F(Upgrade, TheCopyPathsThatFailAreNamedWithTheDriversError) {
    const json found = across("refuse_copy refuse_rows", {"transfers", "pitched_copy", "--at", "bytes=8192"});
    EXPECT_THAT(findings_of(found), ElementsAre("launch_error d2d/local", "launch_error pitched_copy/d2h"));
    EXPECT_EQ(row(found.at("findings"), "variant", "local").at("cause"),
              "CL_OUT_OF_RESOURCES from clEnqueueCopyBuffer");
    EXPECT_EQ(row(found.at("findings"), "variant", "d2h").at("cause"),
              "CL_INVALID_HOST_PTR from clEnqueueReadBufferRect");
}

TEST_F(Upgrade, APlanTakesACopyBeyondItsSmallestSizes) {
    qualify({"d2d", "--device", "opencl0", "--label", "old", "--budget", "30s", "--processes", "10"});
    environment["DRIVER_FAULT"] = "refuse_copy";
    EXPECT_THAT(findings_of(qualify({"--against", "old"}, true)), ElementsAre("launch_error d2d/local"));
}

TEST_F(Upgrade, ProbesCatchWhatPlainCopiesMiss) {
    const json found = across("ignore_pitch drop_on_other_queues",
                              {"async_copies", "pitched_copy", "d2d", "--at", "bytes=8192"});
    EXPECT_THAT(findings_of(found),
                ElementsAre("wrong_result async_copies/round_trip", "wrong_result pitched_copy/d2h"));
    EXPECT_THAT(row(found.at("findings"), "codelet", "async_copies").at("cause"),
                HasSubstr("stream 1's copy on the device"));
}

TEST_F(Upgrade, AnOffsetThatWrapsIsCaught) {
    if (const json tried = qualify({"far_offsets", "--device", "opencl0"}); tried.at("results").empty()) {
        GTEST_SKIP() << tried.at("not_run").at(0).at("reason");
    }
    EXPECT_THAT(findings_of(across("wrap_offsets", {"far_offsets"})),
                ElementsAre("wrong_result far_offsets/round_trip"));
}

TEST_F(Upgrade, EachKernelThatBreaksIsNamedBesideTheStacksChanges) {
    const json found = across("bad_launch", {"scan", "convolution", "launch_latency", "--at", "n=1100"});
    EXPECT_THAT(findings_of(found),
                ElementsAre("launch_error convolution/tiled", "wrong_result scan/doubling"));
    EXPECT_THAT(row(found.at("findings"), "codelet", "scan").at("cause"),
                HasSubstr("out[1024] is unwritten, expected "));
    // The shim renames the device too, which must still be matched.
    EXPECT_THAT(row(found.at("stack_changes"), "what", "driver").at("new"), HasSubstr(" 9"));
    EXPECT_THAT(row(found.at("stack_changes"), "what", "name").at("new"), testing::StartsWith("9"));
    EXPECT_EQ(found.at("caveats"), json::array());
}

TEST_F(Upgrade, AnAbortInTheOptimiserIsNamedAndTheOthersGoOn) {
    const json found = across("abort_optimising", {"stencil", "triad", "--at", "n=1100"});
    EXPECT_THAT(findings_of(found), ElementsAre("crash stencil/marching"));
    const json crash = row(found.at("findings"), "kind", "crash");
    EXPECT_EQ(crash.at("phase"), "compile");
    EXPECT_THAT(crash.at("cause"),
                AllOf(HasSubstr("libfaulty_driver.so"), HasSubstr("Assertion `is_legal(node)' failed")));
    EXPECT_EQ(crash.at("unoptimised"), "it builds and passes with -cl-opt-disable");
    EXPECT_EQ(row(found.at("results"), "codelet", "triad").at("outcome"), "ok");
}

TEST_F(Upgrade, SlowLaunchesShowOnTheHostsClock) {
    qualify({"launch_latency", "--device", "opencl0", "--label", "old", "--processes", "10"});
    environment["DRIVER_FAULT"] = "slow_launch";
    const json found =
        json::parse(perfcal({"qualify", "--against", "old", "--processes", "10", "--json"}).out);
    if (!found.at("busy").empty()) GTEST_SKIP() << "needs cores that no other program is using";
    EXPECT_EQ(row(found.at("findings"), "kind", "slower").at("clock"), "host");
}

TEST_F(Upgrade, ADeviceThatIsGoneMakesItIncomplete) {
    const json found = across("crash_listing", {"d2d", "--at", "bytes=64"}, false);
    EXPECT_EQ(found.at("verdict"), "incomplete");
    EXPECT_THAT(row(found.at("findings"), "kind", "missing").at("reason"),
                AllOf(HasSubstr("is gone"), HasSubstr("SIGABRT")));
}

TEST_F(Upgrade, ABusyDeviceIsWaitedForAndThenCalledBusy) {
    environment["DRIVER_FAULT"] = "briefly_busy";
    const json found = across("always_busy", {"d2d", "--at", "bytes=64"}, false);
    EXPECT_EQ(baseline.at("results").at(0).at("outcome"), "ok");
    EXPECT_THAT(findings_of(found), ElementsAre("missing d2d/local"));
    EXPECT_THAT(found.at("findings").at(0).at("reason"), HasSubstr("busy"));
    answer({"qualify", "d2d", "--device", "opencl0", "--budget", "1s"}, 3);
}

TEST_F(Upgrade, TheUsersCompilerCacheIsNeitherReadNorFilled) {
    environment["POCL_CACHE_DIR"] = environment["CUDA_CACHE_PATH"] = folder / "cache";
    EXPECT_EQ(qualify({"compile_time", "--device", "opencl0"}).at("results").at(0).at("outcome"), "ok");
    EXPECT_FALSE(exists(folder / "cache"));
    EXPECT_EQ(sql("SELECT count(*) FROM timing"), Words{"2"});
}

}  // namespace
}  // namespace perfcal::test
