#include <set>

#include "core/text.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

using Calibrate = ProgramTest;
using Names = std::set<std::string>;

const Names from_source{"aligned_copy", "blackscholes", "convolution", "dot",     "histogram", "scan",
                        "sgemm",        "sort",         "spmv",        "stencil", "transpose", "triad"};
const Names from_libraries{"dgemm", "dpotrf", "dsyrk", "dtrsm", "sgemm", "spotrf", "ssyrk", "strsm"};
const Names links{"d2d", "d2h_pageable", "d2h_pinned", "duplex", "h2d_pageable", "h2d_pinned"};

void expect_verified(const json& results, const std::string& device, const std::vector<Names>& groups) {
    Names verified;
    for (const auto& result : results) {
        EXPECT_EQ(result.at("outcome"), "ok") << result;
        if (result.at("device") == device) verified.insert(result.at("codelet"));
    }
    for (const auto& group : groups) EXPECT_THAT(verified, testing::IsSupersetOf(group)) << device;
}

TEST_F(Calibrate, AnImpossibleBudgetDropsNoBuiltIn) {
    const json results =
        answer({"calibrate", "--device", "cpu", "--device", "cpu-all", "--budget", "1ms"}).at("results");
    for (const char* device : {"cpu", "cpu-all"}) {
        expect_verified(results, device, {from_source, from_libraries});
    }
}

TEST_F(Calibrate, BuiltInsAndLinksOnOpenCl) {
    REQUIRE_BACKEND("opencl");
    expect_verified(answer({"calibrate", "--device", "opencl0", "--budget", "6s"}).at("results"), "opencl0",
                    {from_source, links});
}

TEST_F(Calibrate, BuiltInsAndLinksOnCudaWithBothClocksAndCacheStates) {
    REQUIRE_BACKEND("cuda");
    expect_verified(
        answer({"calibrate", "--device", "cuda0", "--budget", "12s", "--cache", "both"}).at("results"),
        "cuda0", {from_source, from_libraries, links});
    EXPECT_THAT(sql("SELECT DISTINCT clock || ' ' || cache || ' ' || method FROM timing"),
                testing::IsSupersetOf({"host warm wall", "host cold wall", "device warm gated_events",
                                       "device cold gated_events"}));
}

TEST_F(Calibrate, RecordsTheLibraryThatWasLoaded) {
    answer({"calibrate", "dgemm", "--device", "cpu", "--budget", "1ms", "--label", "before", "--seed", "7"});
    EXPECT_THAT(sql("SELECT libraries FROM series").at(0), HasSubstr("blas"));
    EXPECT_EQ(sql("SELECT label || ' ' || seed || ' ' || status FROM run"), Words{"before 7 complete"});
}

TEST_F(Calibrate, TimesAKernelOfKnownLength) {
    // It can only ever seem slower on a busy machine, so that side is left wide.
    write_scale("cpu", {{"waits", sound_loop + "usleep(len);"}},
                "from = 2000, to = 8000, multiple_of = 2000");
    answer({"calibrate", "scale.toml", "--device", "cpu"});
    const json prediction = answer({"predict", "scale", "n=6000"}).at("predictions").at(0);
    EXPECT_THAT(prediction.at("time_us").get<double>(), AllOf(testing::Ge(6000), testing::Lt(600'000)));
}

TEST_F(Calibrate, SkipsSizesThatOverflowOrExceedMemory) {
    write_scale("cpu", {{"sound", sound_loop}}, "from = 1000, to = 9223372036854775807");
    const json result =
        answer({"calibrate", "scale.toml", "--device", "cpu", "--budget", "1s"}).at("results").at(0);
    EXPECT_EQ(result.at("outcome"), "ok");
    EXPECT_THAT(result.at("skipped").dump(), HasSubstr("of host memory"));

    write_scale("cpu", {{"sound", sound_loop}}, "from = 3000000000, to = 4000000000");
    write("scale.toml", replaced(read_file(folder / "scale.toml"), "i64", "i32"));
    const json none = answer({"calibrate", "scale.toml", "--device", "cpu"}, 3).at("results").at(0);
    EXPECT_EQ(none.at("outcome"), "unsupported");
    EXPECT_THAT(none.at("cause"), HasSubstr("overflows"));
}

TEST_F(Calibrate, CpuIsOnePinnedThreadAndCpuAllHasEveryCore) {
    const int cores = answer({"devices"}).at("topology").at("cores");
    environment["OMP_NUM_THREADS"] = "77";
    write_scale(
        "cpu",
        {{"reports",
          "unsigned long mask[16] = {0}; sched_getaffinity(0, sizeof mask, mask); int allowed = 0;"
          "for (int i = 0; i < 16; ++i) allowed += __builtin_popcountl(mask[i]);"
          R"(printf("%d threads, %s", omp_get_max_threads(), allowed == 1 ? "pinned" : "free"); exit(0);)"}});
    const json results = answer({"calibrate", "scale.toml"}, 1).at("results");
    EXPECT_EQ(row(results, "device", "cpu").at("output"), "1 threads, pinned");
    EXPECT_THAT(row(results, "device", "cpu-all").at("output"),
                testing::StartsWith(fmt::format("{} threads", cores)));
}

TEST_F(Calibrate, OnCpuAllEachHelperHasItsOwnCoreAndTheCallerIsFree) {
    const int cores = answer({"devices"}).at("topology").at("cores");
    if (cores == 1) GTEST_SKIP() << "needs two cores";
    write_scale("cpu", {{"reports", R"(
        unsigned long taken[16] = {0};
        int pinned = 0, cores = 0, is_caller_pinned = 0;
        #pragma omp parallel
        #pragma omp critical
        {
            unsigned long mask[16] = {0};
            int allowed = 0;
            sched_getaffinity(0, sizeof mask, mask);
            for (int i = 0; i < 16; ++i) allowed += __builtin_popcountl(mask[i]);
            for (int i = 0; i < 16 && allowed == 1; ++i) taken[i] |= mask[i];
            *(omp_get_thread_num() == 0 ? &is_caller_pinned : &pinned) += allowed == 1;
        }
        for (int i = 0; i < 16; ++i) cores += __builtin_popcountl(taken[i]);
        printf("%d on %d, caller %s", pinned, cores, is_caller_pinned ? "pinned" : "free");
        exit(0);)"}});
    EXPECT_EQ(answer({"calibrate", "scale.toml", "--device", "cpu-all"}, 1).at("results").at(0).at("output"),
              fmt::format("{0} on {0}, caller free", cores - 1));
    environment["OMP_PROC_BIND"] = "FALSE";
    EXPECT_EQ(answer({"calibrate", "scale.toml", "--device", "cpu-all"}, 1).at("results").at(0).at("output"),
              "0 on 0, caller free");
}

TEST_F(Calibrate, LoadedRunsTheCallOnOtherCoresAndIsAModelOfItsOwn) {
    if (answer({"devices"}).at("topology").at("cores") == 1) GTEST_SKIP() << "needs two cores";
    write_scale("cpu",
                {{"sound", R"(if (gettid() != getpid()) close(creat("ran elsewhere", 0600));)" + sound_loop}},
                "from = 4096, to = 4096");
    answer({"calibrate", "scale.toml", "--device", "cpu"});
    EXPECT_FALSE(exists(folder / "ran elsewhere"));
    EXPECT_EQ(perfcal({"predict", "scale", "n=4096", "--loaded"}).status, 3);

    answer({"calibrate", "scale.toml", "--device", "cpu", "--loaded"});
    EXPECT_TRUE(exists(folder / "ran elsewhere"));
    EXPECT_EQ(answer({"predict", "scale", "n=4096"}).at("predictions").at(0).at("loaded"), false);
    EXPECT_EQ(answer({"place", "scale", "n=4096"}).at("candidates").at(0).at("loaded"), true);
}

TEST_F(Calibrate, TakesCppTemplatesInitFunctionsAndOutputsWithGaps) {
    write("k.cpp", R"(#include <cmath>
        namespace lib {
        template <class T> static void roots(int n, const T* x, T* y) { for (int i = 1; i < n; ++i) y[i] = std::sqrt(x[i]); }
        void positive(int n, double* x, double*) { for (int i = 0; i < n; ++i) x[i] += 2; }
        })");
    write("k.toml", R"(name = "roots"
        sizes = [{ name = "n", from = 8, to = 8 }]
        args = [{ name = "n", type = "i32", value = "n" }, { name = "x", type = "f64", count = "n", access = "read" },
                { name = "y", type = "f64", count = "n", access = "write" }]
        reference = { source = "k.cpp", entry = "lib::roots<double>" }
        variant = [{ name = "v", backend = "cpu", source = "k.cpp", entry = "lib::roots<double>" }]
        )");
    EXPECT_THAT(perfcal({"calibrate", "k.toml", "--device", "cpu", "--seed", "1"}).out,
                HasSubstr("the reference gives NaN too"));
    write("k.toml", read_file(folder / "k.toml") + "init = { source = 'k.cpp', entry = 'lib::positive' }\n");
    EXPECT_EQ(perfcal({"calibrate", "k.toml", "--device", "cpu"}).status, 0);
}

TEST_F(Calibrate, ACheapCheckStandsInForASlowReferenceAndCatchesFaults) {
    write_scale("cpu", {{"sound", sound_loop}, {"faulty", sound_loop + "if (len == 1 << 20) y[9] += 1;"}});
    write("reference.c", "void scale(long len, float a, float *x, float *y) { usleep(10 * len);" +
                             sound_loop +
                             "}\n"
                             "double check(long len, float a, float *x, float *y) { double r = 0; for (long "
                             "i = 0; i < len; ++i) r += y[i] - a * x[i]; return r; }");
    write("scale.toml", "check = { source = 'reference.c', entry = 'check', tolerance = 1e-3 }\n" +
                            read_file(folder / "scale.toml"));
    const json results =
        answer({"calibrate", "scale.toml", "--device", "cpu", "--target-error", "50%", "--budget", "20s"}, 1)
            .at("results");
    EXPECT_EQ(row(results, "variant", "sound").at("verification"), "residual");
    EXPECT_THAT(row(results, "variant", "faulty").at("cause"), HasSubstr("residual is 1"));
}

TEST_F(Calibrate, CopiesBetweenTwoDevicesAndFromEachNumaNode) {
    REQUIRE_BACKEND("opencl");
    environment["POCL_DEVICES"] = "basic basic";
    environment["HWLOC_SYNTHETIC"] = "package:2 numa:1 core:1 pu:1";
    const json results =
        answer({"calibrate", "transfers", "--device", "cpu,opencl", "--budget", "3s"}).at("results");
    Names paths;
    for (const auto& result : results) {
        paths.insert(join({result.at("codelet"), result.at("device"), result.at("variant")}, " "));
    }
    EXPECT_THAT(paths, testing::IsSupersetOf({"peer opencl0 opencl1", "peer opencl1 opencl0",
                                              "h2d_pinned opencl0 numa0", "h2d_pinned opencl0 numa1",
                                              "h2d_pageable cpu numa1", "d2d cpu local"}));
}

TEST_F(Calibrate, AnAbsentDeviceIsIncompleteOnlyIfAskedFor) {
    environment["CUDA_VISIBLE_DEVICES"] = "";
    write_scale("cpu", {{"sound", sound_loop}}, "from = 8, to = 8");
    answer({"calibrate", "scale.toml"});
    const json asked = answer({"calibrate", "scale.toml", "--device", "cuda", "--device", "cpu"}, 3);
    EXPECT_EQ(asked.at("results").size(), 1);
    EXPECT_EQ(asked.at("unavailable").at(0).at("backend"), "cuda");
}

TEST_F(Calibrate, BadInputStopsEverythingBeforeAnythingIsStored) {
    write_scale("cpu", {{"sound", sound_loop}});
    write("scale.toml",
          replaced(read_file(folder / "scale.toml"), "source = 'sound.c'", "library = 'libgone.so'"));
    EXPECT_THAT(answer({"calibrate", "triad", "scale.toml"}, 2).at("error"),
                HasSubstr("scale.toml:11: the library"));
    EXPECT_THAT(answer({"calibrate", "traid"}, 2).at("error"), HasSubstr("did you mean 'triad'?"));
    EXPECT_THAT(answer({"calibrate", "--device", "cdua"}, 2).at("error"), HasSubstr("did you mean 'cuda'?"));
    EXPECT_THAT(answer({"calibrate", "--budget", "soon"}, 2).at("error"), HasSubstr("--budget"));
    EXPECT_FALSE(exists(database()));
}

using SlowCalibrate = ProgramTest;

TEST_F(SlowCalibrate, EveryBuiltInFromEmptyCachesInUnder200Mb) {
    environment["POCL_CACHE_DIR"] = folder / "pocl";
    environment["CUDA_CACHE_DISABLE"] = "1";
    const pid_t process = start({"calibrate", "--budget", "45s", "--json"});
    long peak_kb = 0;
    for (size_t at = 0; at != std::string::npos; usleep(100'000)) {
        const std::string status = read_file(fmt::format("/proc/{}/status", process));
        at = status.find("VmHWM:");
        if (at != std::string::npos) peak_kb = std::stol(status.substr(at + 6));
    }
    const json results = json::parse(finish(process).out).at("results");
    expect_verified(results, "cpu", {from_source, from_libraries});
    expect_verified(results, "opencl0", {from_source, links});
    EXPECT_THAT(peak_kb, AllOf(testing::Gt(0), testing::Lt(200'000)));
    fmt::print("perfcal's peak memory: {} kB\n", peak_kb);
}

}  // namespace
}  // namespace perfcal::test
