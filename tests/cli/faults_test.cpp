// Real faulty kernels and drivers, beside sound ones.

#include "tests/support/program.h"

namespace perfcal::test {
namespace {

using Faults = ProgramTest;

const std::string sound_thread = "if (i < len) y[i] = a * x[i];";

/// The faults that a kernel of any GPU back end can have.
std::vector<Variation> gpu_variations() {
    return {
        {"no_output", "", "wrong_result", "y[0] is unwritten"},
        {"missed_tail", "if (i < len / 64 * 64) y[i] = a * x[i];", "wrong_result", "y[960] is unwritten"},
        {"one_wrong", sound_thread + "if (len == 1 << 20 && i == 777777) y[i] += 0.01f;", "wrong_result",
         "y[777777]"},
        {"nan", "if (i < len) y[i] = i == 5 ? NAN : a * x[i];", "wrong_result", "y[5] is nan"},
        {"spoils_input", sound_thread + "if (i == 9) x[i] = 0;", "wrong_result", "read-only input: x[9]"},
        {"writes_before", sound_thread + "if (i == 0) y[-1] = 0;", "wrong_result", "y[-1]"},
        {"no_bounds_test", "y[i] = a * x[i];", "wrong_result", "past the end of y"},
        {"typo", "y[i] = a * z[i];", "compile_error", "typo.c"},
        {"sound", sound_thread},
    };
}

TEST_F(Faults, OnTheCpuEachGetsItsOutcomeAndSoundVariantsAreStillMeasured) {
    const json results = expect_outcomes(
        "cpu",
        {
            {"sound", sound_loop},
            {"no_output", "", "wrong_result", "y[0] is unwritten"},
            {"missed_tail", "len -= len % 8;" + sound_loop, "wrong_result", "y[1000] is unwritten"},
            {"one_wrong", sound_loop + "if (len == 1 << 20) y[777777] += 0.01f;", "wrong_result",
             "y[777777]"},
            {"nan", sound_loop + "y[5] = NAN;", "wrong_result", "y[5] is nan"},
            {"spoils_input", sound_loop + "x[9] = -x[9];", "wrong_result", "read-only input: x[9]"},
            {"writes_before", sound_loop + "y[-1] = 0;", "wrong_result", "before the start of y, at y[-1]"},
            {"writes_past", sound_loop + "y[len] += x[len];", "wrong_result",
             "past the end of y, at y[1003]"},
            {"works_once", "static long seen; if (seen == len) return; seen = len;" + sound_loop,
             "wrong_result", "unwritten"},
            {"segfault", "*(volatile int *)8 = 1;", "crash", "SIGSEGV"},
            {"exits", "exit(0);", "crash", "exited with status 0"},
            {"aborts", "fputs(\"bad \\xff state\\n\", stderr); abort();", "crash", "SIGABRT (Aborted): bad"},
            {"hangs", "for (;;) pause();", "timeout", "after 2 s"},
            {"hangs_later", "if (len > 100000) for (;;) pause();" + sound_loop, "timeout", "after 2 s"},
            {"floods_for_ever", "for (;;) puts(\"again\");", "timeout"},
            {"floods", "if (len < 1004) for (int i = 0; i < 20000; ++i) puts(\"{ chatter\");" + sound_loop},
            {"typo", "y[0] = z;", "compile_error", "typo.c:7"},
            {"unlinked", "extern void absent(void); absent();", "compile_error", "absent"},
            {"warns", "int unused; (void)getchar_unlocked; toupper(1);" + sound_loop},
        });
    EXPECT_EQ(row(results, "variant", "sound").at("largest").at("n"), 1 << 20);
    EXPECT_EQ(row(results, "variant", "one_wrong").at("sizes").at("n"), 1 << 20);
    EXPECT_EQ(sql("SELECT phase || ' ' || outcome FROM cell JOIN series ON series.id = series_id "
                  "WHERE variant IN ('nan', 'segfault', 'typo') ORDER BY variant"),
              (Words{"verify wrong_result", "execute crash", "compile compile_error"}));
    EXPECT_THAT(perfcal({"show", "scale"}).out, testing::StartsWith("FAILED scale/"));
}

TEST_F(Faults, AFailedAllocationIsACrashOnlyIfItIsTheVariants) {
    write("k.cpp", R"(#include <sys/resource.h>
        #include <new>
        extern "C" void squeezes(int n, float* x, float* y) {
            for (int i = 0; i < n; ++i) y[i] = x[i];
            const rlimit nothing{1 << 20, 1 << 20};
            if (n > 1000) setrlimit(RLIMIT_AS, &nothing);  // the equation's vectors will not fit
        }
        extern "C" void throws(int n, float* x, float* y) { throw std::bad_alloc(); })");
    write("k.toml", R"(name = "k"
        sizes = [{ name = "n", values = [1000, 4000000] }]
        args = [{ name = "len", type = "i32", value = "n" },
                { name = "x", type = "f32", count = "n", access = "read" },
                { name = "y", type = "f32", count = "n", access = "write" }]
        check = { equations = ["y = x"], tolerance = 1e-3 }
        variant = [{ name = "squeezes", backend = "cpu", source = "k.cpp", entry = "squeezes" },
                   { name = "throws", backend = "cpu", source = "k.cpp", entry = "throws" }])");
    answer({"calibrate", "k.toml", "--device", "cpu", "--budget", "20s"}, 1);
    EXPECT_EQ(sql("SELECT DISTINCT variant || ' ' || outcome FROM cell JOIN series ON series.id = series_id "
                  "WHERE outcome IN ('crash', 'skipped') ORDER BY 1"),
              (Words{"squeezes skipped", "throws crash"}));
}

TEST_F(Faults, OnOpenCl) {
    REQUIRE_BACKEND("opencl");
    expect_outcomes("opencl", gpu_variations());
}

TEST_F(Faults, NoDriversCacheHidesAnEditedHeader) {
    REQUIRE_BACKEND("opencl");
    write_scale("opencl", {{"includes", "#include \"body.h\""}}, "from = 64, to = 64");
    write("body.h", "\xef\xbb\xbf" + sound_thread);
    answer({"calibrate", "scale.toml", "--device", "opencl0"});
    write("body.h", "y[i] = 0;");
    answer({"calibrate", "scale.toml", "--device", "opencl0"}, 1);
}

TEST_F(Faults, OnCuda) {
    REQUIRE_BACKEND("cuda");
    auto variations = gpu_variations();
    variations.insert(variations.begin(), {"illegal_address", "y[i + (1L << 40)] = 0;", "launch_error",
                                           "CUDA_ERROR_ILLEGAL_ADDRESS"});
    expect_outcomes("cuda", variations);
}

TEST_F(Faults, AHangOnPoclIsATimeout) {
    REQUIRE_BACKEND("opencl");
    write_scale("opencl", {{"hangs", "while (((volatile global float *)x)[0] < 5) y[0] = 1;"}});
    // Never on a GPU, where an endless kernel can outlive its process.
    const json devices = answer({"devices"}).at("devices");
    for (const auto& device : devices) {
        if (!device.at("driver").get<std::string>().starts_with("Portable")) continue;
        const json results =
            answer({"calibrate", "scale.toml", "--device", device.at("id"), "--timeout", "1s"}, 1);
        EXPECT_EQ(results.at("results").at(0).at("outcome"), "timeout");
        return;
    }
    GTEST_SKIP() << "needs PoCL";
}

TEST_F(Faults, AKernelThatDoesNotFitItsManifestIsNotLaunched) {
    REQUIRE_BACKEND("opencl");
    write_scale("opencl", {{"fewer", ""}, {"narrow", ""}});
    write("fewer.cl", "kernel void scale(long len, float a, global float *x) {}");
    write("narrow.cl", "kernel void scale(int len, float a, global float *x, global float *y) {}");
    const json results =
        answer({"calibrate", "scale.toml", "--device", "opencl0", "--budget", "1s"}, 1).at("results");
    EXPECT_THAT(row(results, "variant", "fewer").at("cause"), HasSubstr("3 parameters"));
    EXPECT_THAT(row(results, "variant", "narrow").at("cause"),
                HasSubstr("is int (i32), and the manifest's 'len' is i64"));
}

TEST_F(Faults, AFaultyReferenceIsNamedAsSuch) {
    write_scale("cpu", {{"sound", sound_loop}});
    write("reference.c", "void scale(void) { __builtin_trap(); }");
    EXPECT_EQ(answer({"calibrate", "scale.toml", "--device", "cpu"}, 1).at("results").at(0).at("phase"),
              "reference");
    write("reference.c", "void scale(long len, float a, float *x, float *y) {" + sound_loop + "x[0] = 0; }");
    EXPECT_THAT(perfcal({"calibrate", "scale.toml", "--device", "cpu"}).out,
                HasSubstr("the reference or the check changed"));
    write("reference.c", "nonsense");
    EXPECT_THAT(perfcal({"calibrate", "scale.toml", "--device", "cpu"}).out, HasSubstr("in the reference"));
}

TEST_F(Faults, AHangThatOutlastsTheBudgetIsNamedAndHidesNoOtherFault) {
    write_scale("cpu",
                {{"hangs", "for (;;) pause();"}, {"wrong", sound_loop + "y[0] = 9;"}, {"sound", sound_loop}});
    const json results =
        answer({"calibrate", "scale.toml", "--device", "cpu", "--budget", "1ms", "--timeout", "1h"}, 1)
            .at("results");
    EXPECT_THAT(row(results, "variant", "hangs").at("cause"), HasSubstr("budget"));
    EXPECT_EQ(row(results, "variant", "wrong").at("outcome"), "wrong_result");
    EXPECT_EQ(row(results, "variant", "sound").at("outcome"), "ok");
}

TEST_F(Faults, WhatOneKernelLeavesBehindDoesNotFailTheNext) {
    write_scale("cpu",
                {{"meddles", sound_loop + "fesetround(0x800); omp_set_num_threads(3);"},
                 {"sound", "if (fegetround() != 0 || omp_get_max_threads() != 1) abort();" + sound_loop}},
                "from = 1000, to = 1003");
    EXPECT_EQ(perfcal({"calibrate", "scale.toml", "--device", "cpu"}).status, 0);
}

class FaultyDriver : public ProgramTest {
public:
    void SetUp() override {
        REQUIRE_BACKEND("opencl");
        environment["LD_PRELOAD"] = build_folder() / "lib" / "libfaulty_driver.so";
    }

    json calibrate_with(const char* fault, const Words& codelets) {
        environment["DRIVER_FAULT"] = fault;
        Words arguments{"calibrate",      "--at", "bytes=8192", "--device", "opencl0",
                        "--target-error", "50%",  "--budget",   "10s"};
        arguments.insert(arguments.end(), codelets.begin(), codelets.end());
        json results = answer(arguments, 1).at("results");
        EXPECT_EQ(row(results, "codelet", "h2d_pinned").at("outcome"), "ok");
        return row(results, "codelet", codelets.at(0));
    }
};

TEST_F(FaultyDriver, AnAbortInTheCompilerIsACrashWithItsAssertion) {
    const json result = calibrate_with("abort_compiling", {"triad", "h2d_pinned"});
    EXPECT_EQ(result.at("outcome"), "crash");
    EXPECT_EQ(result.at("phase"), "compile");
    EXPECT_THAT(result.at("cause"), HasSubstr("Assertion `is_legal(node)' failed"));
}

TEST_F(FaultyDriver, CompilingAtTheLaunchHasTheCompilersDeadline) {
    write_scale("opencl", {{"sound", sound_thread}}, "from = 1000, to = 1000");
    Words command{"calibrate", "scale.toml", "--device", "opencl0", "--timeout", "0.5s", "--force"};
    environment["DRIVER_FAULT"] = "late_start";
    EXPECT_EQ(answer(command).at("results").at(0).at("outcome"), "ok");
    EXPECT_TRUE(exists(folder / "compiled"));

    environment["DRIVER_FAULT"] = "no_start";
    command.insert(command.end(), {"--compile-timeout", "2s"});
    const json result = answer(command, 1).at("results").at(0);
    EXPECT_EQ(result.at("outcome"), "timeout");
    EXPECT_EQ(result.at("phase"), "compile");
}

TEST_F(FaultyDriver, ACrashAtOnceAfterCompilingAtTheLaunchIsTheKernels) {
    write_scale("opencl", {{"wild", "y[i + (1L << 50)] = 0;"}}, "from = 1000, to = 1000");
    environment["DRIVER_FAULT"] = "unseen_start";
    const json result = answer({"calibrate", "scale.toml", "--device", "opencl0"}, 1).at("results").at(0);
    EXPECT_EQ(result.at("outcome"), "crash");
    EXPECT_EQ(result.at("phase"), "execute");
}

TEST_F(FaultyDriver, ACopyThatLosesOneByteGivesNoBandwidth) {
    const json result = calibrate_with("short_copy", {"d2d", "h2d_pinned"});
    EXPECT_EQ(result.at("outcome"), "wrong_result");
    EXPECT_THAT(result.at("cause"), HasSubstr("offset 4095"));
    EXPECT_EQ(perfcal({"predict", "d2d", "bytes=16"}).status, 3);
}

TEST_F(FaultyDriver, OneLostByteShowsInACopyThatTheDeviceChecks) {
    environment["DRIVER_FAULT"] = "lose_end_of_huge";
    const json result =
        answer({"calibrate", "d2d", "--device", "opencl0", "--at", "bytes=256MiB"}, 1).at("results").at(0);
    EXPECT_THAT(result.at("cause"), HasSubstr("offset 268435455"));
}

TEST_F(FaultyDriver, ATimerThatDisagreesWithTheHostPutsItsTimesInDoubt) {
    write_scale("opencl", {{"sound", "if (i < len) y[i] = a * x[i];"}}, "from = 100000, to = 200000");
    environment["DRIVER_FAULT"] = "fast_timer";
    const json run = answer({"calibrate", "scale.toml", "--device", "opencl0", "--target-error", "50%"});
    EXPECT_THAT(run.at("results").at(0).at("doubts"), testing::Contains("timer"));
    EXPECT_THAT(perfcal({"predict", "scale", "n=150000", "--clock", "device"}).err, HasSubstr("in doubt"));
}

TEST_F(FaultyDriver, ARefusedCopyIsNamed) {
    EXPECT_EQ(calibrate_with("refuse_copy", {"d2d", "h2d_pinned"}).at("cause"),
              "CL_OUT_OF_RESOURCES from clEnqueueCopyBuffer");
}

TEST_F(FaultyDriver, ACrashWhileListingLeavesTheOtherBackEnds) {
    environment["DRIVER_FAULT"] = "crash_listing";
    EXPECT_THAT(absence_of("opencl"), HasSubstr("SIGABRT"));
    EXPECT_EQ(absence_of("cpu"), "");
}

}  // namespace
}  // namespace perfcal::test
