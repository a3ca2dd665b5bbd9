#include <csignal>

#include "core/text.h"
#include "tests/support/qualifying.h"

namespace perfcal::test {
namespace {

using Qualify = Qualifying;
using testing::ElementsAre;
using testing::IsEmpty;

const std::string small = "from = 1000, to = 70000";

TEST_F(Qualify, NamesWhatSlowedWhatIsWrongAndWhatAbortsButNotWhatIsSteady) {
    write_scale(
        "cpu",
        {{"steady", sound_loop + "usleep(500);"},
         {"slows", sound_loop + "usleep(500);" + if_broken("usleep(5000);")},
         {"one_wrong", sound_loop + if_broken("if (len > 60000) y[54321] += 1;")},
         {"aborts", sound_loop + "static int calls;" + if_broken("if (++calls % 7 == 0) abort();")},
         {"now_and_then", sound_loop + "static int calls;" + if_broken("if (++calls % 7 == 0) y[3] = 9;")}},
        small);
    qualify({"scale.toml", "--device", "cpu", "--label", "old", "--processes", "12"});
    environment["BROKEN"] = "1";
    const json found = qualify({"--label", "new", "--against", "old", "--processes", "12"}, true);
    EXPECT_EQ(found.at("verdict"), "regression");
    EXPECT_THAT(findings_of(found),
                ElementsAre("crash scale/aborts", "slower scale/slows", "wrong_result scale/now_and_then",
                            "wrong_result scale/one_wrong"));
    EXPECT_THAT(row(found.at("findings"), "variant", "one_wrong").at("cause"),
                AllOf(HasSubstr("y[54321] is "), HasSubstr(", expected ")));
    EXPECT_EQ(findings_of(answer({"compare", "old", "new"}, 1)), findings_of(found));
}

TEST_F(Qualify, RepeatsTheOldSizesSeedsAndParametersInFreshProcessesAndAnotherOrder) {
    write_scale("cpu", {{"plain", sound_loop}}, small);
    const std::string manifest = read_file(folder / "scale.toml");
    write("scale.toml", manifest + "tunables = { WIDTH = [4, 8] }\n");
    qualify({"scale.toml", "--device", "cpu", "--label", "old", "--processes", "8"});
    write("scale.toml", replaced(manifest, "70000", "90000") + "tunables = { WIDTH = [8, 4] }\n");
    const json found = qualify({"--against", "old", "--processes", "8"});

    const auto of_each_run = [&](const char* column) {
        return sql(fmt::format("SELECT group_concat(x) FROM (SELECT DISTINCT run_id, {} AS x FROM cell JOIN "
                               "series ON series.id = series_id "
                               "ORDER BY 1, 2) GROUP BY run_id",
                               column)
                       .c_str());
    };
    for (const char* column : {"sizes", "seed", "tuning", "device"}) {
        EXPECT_EQ(of_each_run(column).at(0), of_each_run(column).at(1)) << column;
    }
    EXPECT_EQ(of_each_run("process").at(1), "1,2,3,4,5,6,7,8");
    EXPECT_GT(sql("SELECT DISTINCT group_concat(sizes) FROM cell WHERE series_id = 2 GROUP BY round").size(),
              3);
    EXPECT_THAT(found.at("caveats").at(0), HasSubstr("changed sources"));
}

TEST_F(Qualify, APassingRetryNeverErasesAFailure) {
    write_scale("cpu", {{"plain", sound_loop + "if (unlink(\"once\") == 0) y[0] = 9;"}},
                "from = 64, to = 64");
    qualify({"scale.toml", "--device", "cpu", "--label", "old"});
    write("once", "");
    EXPECT_EQ(qualify({"--label", "new", "--against", "old"}, true).at("findings").at(0).at("alone"),
              "it passes");
    EXPECT_THAT(qualify({"--label", "new", "--against", "old"}, true).at("caveats").back(),
                HasSubstr("failures of run 2"));
    EXPECT_EQ(answer({"compare", "old", "new"}, 1).at("verdict"), "regression");
    EXPECT_THAT(findings_of(qualify({"--label", "mended", "--against", "old"})), IsEmpty());
    EXPECT_EQ(answer({"runs"}).at("runs").size(), 4);
}

TEST_F(Qualify, AFailureThatWasThereBeforeIsNoRegression) {
    write_scale("cpu", {{"broken", ""}, {"plain", sound_loop}}, "from = 64, to = 64");
    EXPECT_EQ(row(qualify({"scale.toml", "--device", "cpu", "--label", "old"}, true).at("results"), "variant",
                  "broken")
                  .at("outcome"),
              "wrong_result");
    EXPECT_EQ(qualify({"--against", "old"}).at("known_failures").size(), 1);
}

TEST_F(Qualify, AnOldFailureCoversForNoWorseOneAndIsFixedOnlyIfTried) {
    write_scale("cpu",
                {{"plain", sound_loop + "if (len > 100) y[90] = 9;" + if_broken("if (len > 100) y[0] = 9;")}},
                small);
    qualify({"scale.toml", "--device", "cpu", "--label", "old"}, true);
    const json untried = qualify({"--against", "old", "--at", "n=64"});
    EXPECT_EQ(untried.at("fixed"), json::array());
    EXPECT_THAT(untried.at("not_covered").at(0).at("reason"), HasSubstr("did not try"));
    environment["BROKEN"] = "1";
    EXPECT_THAT(findings_of(qualify({"--against", "old"}, true)), ElementsAre("wrong_result scale/plain"));
}

TEST_F(Qualify, AReusedLabelKeepsItsSizesAndADeviceThatWasAskedForIsNotDropped) {
    write_scale("cpu", {{"plain", sound_loop + if_broken("if (len == 5000) y[0] = 9;")}}, small);
    for (const char* size : {"n=5000", "n=1000"})
        qualify({"scale.toml", "--device", "cpu", "--label", "old", "--at", size});
    EXPECT_THAT(qualify({"--against", "old", "--device", "cpu,cuda"}).at("shortfalls"),
                testing::Contains("old has nothing on cuda"));
    environment["BROKEN"] = "1";
    EXPECT_EQ(qualify({"--against", "old"}, true).at("findings").at(0).at("sizes").at("n"), 5000);
}

TEST_F(Qualify, ASizeThatWasNamedAndDoesNotFitIsIncomplete) {
    const Finished finished = perfcal(
        {"qualify", "d2d", "--device", "cpu", "--processes", "2", "--at", "bytes=4096,4000000000000"});
    EXPECT_EQ(finished.status, 3);
    EXPECT_THAT(finished.err, AllOf(HasSubstr("cpu skipped d2d/local at"), HasSubstr("memory")));
}

TEST_F(Qualify, SizesThatTheBudgetLeavesOutAreIncomplete) {
    write_scale("cpu", {{"plain", sound_loop + if_broken("usleep(300000);")}}, small);
    qualify({"scale.toml", "--device", "cpu", "--label", "old", "--at", "n=1000,2000,3000,4000,5000,6000"});
    environment["BROKEN"] = "1";
    EXPECT_THAT(qualify({"--against", "old", "--budget", "2s"}).at("shortfalls"),
                testing::Contains(HasSubstr("(the budget ended)")));
}

TEST_F(Qualify, SoakingCountsFailuresOutOfTrials) {
    write_scale(
        "cpu",
        {{"rare", sound_loop + "static int calls; if (++calls % 40 == 0) y[0] = 9;"}, {"sound", sound_loop}},
        "from = 64, to = 64");
    const json results = qualify({"scale.toml", "--device", "cpu", "--soak", "3s"}, true).at("results");
    const json rare = row(results, "variant", "rare");
    EXPECT_GE(rare.at("failed_trials"), 2);
    EXPECT_NEAR(rare.at("trials").get<double>() / rare.at("failed_trials").get<double>(), 40, 25);
    EXPECT_EQ(row(results, "variant", "sound").at("failed_trials"), 0);
    EXPECT_GT(row(results, "variant", "sound").at("trials"), 100);
}

TEST_F(Qualify, ACodeletThatIsGoneMakesItIncomplete) {
    write_scale("cpu", {{"plain", sound_loop}}, "from = 64, to = 64");
    qualify({"scale.toml", "--device", "cpu", "--label", "old"});
    qualify({"--label", "new", "--against", "old"});
    std::filesystem::remove(folder / "scale.toml");
    for (const Words& command :
         {Words{"qualify", "--label", "new", "--against", "old"}, Words{"compare", "old", "new"}}) {
        const json found = answer(command, 3);
        EXPECT_THAT(findings_of(found), ElementsAre("missing scale/plain"));
        EXPECT_THAT(found.at("findings").at(0).at("reason"), HasSubstr("scale.toml"));
    }
}

TEST_F(Qualify, RefusesBadInputBeforeItMeasures) {
    write_scale("cpu", {{"plain", sound_loop}}, "from = 64, to = 64");
    qualify({"scale.toml", "--device", "cpu", "--label", "before it"});
    for (const auto& [arguments, message] : std::vector<std::pair<Words, std::string>>{
             {{"qualify", "--against", "old"}, "its labels are 'before it'"},
             {{"qualify", "--against", "1", "--device", "cuda"}, "nothing to repeat"},
             {{"qualify", "--against", "1", "-o", "report.pdf"}, "names no format"},
             {{"qualify", "--against", "1", "-o", "absent/report.md"}, "cannot be written"},
             {{"qualify", "--against", "before it", "--label", "before it"}, "would replace the baseline"},
             {{"repro", "typo"}, "its labels are"},
             {{"qualify", "--format", "junit"}, "add --against"},
             {{"calibrate", "probes"}, "perfcal qualify probes"}}) {
        const Finished finished = perfcal(arguments);
        EXPECT_EQ(finished.status, 2);
        EXPECT_THAT(finished.err, HasSubstr(message));
    }
    EXPECT_EQ(sql("SELECT id FROM run").size(), 1);
}

TEST_F(Qualify, TheCommandForAfterTheUpgradeNamesTheSameDatabase) {
    EXPECT_THAT(perfcal({"qualify", "d2d", "--device", "cpu", "--at", "bytes=64", "--processes", "2",
                         "--label", "old", "--db", "other.db"})
                    .out,
                HasSubstr("perfcal qualify --label new --against old --db other.db"));
}

TEST_F(Qualify, ItsTimesAreNotServed) {
    qualify({"triad", "--device", "cpu", "--at", "n=2048"});
    EXPECT_EQ(sql("SELECT DISTINCT sizes FROM cell"), Words{"[2048]"});
    EXPECT_EQ(perfcal({"predict", "triad", "n=2048"}).status, 3);
}

TEST_F(Qualify, AnInterruptKeepsWhatWasMeasured) {
    write_scale("cpu",
                {{"plain", sound_loop + "if (len > 60000) { fclose(fopen(\"reached\", \"w\")); pause(); }"}},
                small);
    const pid_t process = start({"qualify", "scale.toml", "--device", "cpu"});
    EXPECT_TRUE(eventually([&] { return exists(folder / "reached"); }));
    kill(process, SIGINT);
    EXPECT_EQ(finish(process).status, 3);
    EXPECT_EQ(sql("SELECT status FROM run"), Words{"interrupted"});
    EXPECT_EQ(sql("SELECT DISTINCT round FROM cell"), (Words{"0", "1"}));
}

TEST_F(Qualify, APointerKeptIn32BitsIsNamed) {
    write_scale("cpu", {{"fortran", "x = (float *)(long)(int)(long)x;" + sound_loop}}, small);
    EXPECT_EQ(qualify({"scale.toml", "--device", "cpu"}, true).at("results").at(0).at("cause"),
              "SIGSEGV (Segmentation fault): the address of x was cut to 32 bits");
}

TEST_F(Qualify, ACrashInAVendorsLibraryNamesItsPathAndVersion) {
    write("vendor.c",
          "#include <string.h>\nint vendor_copy(float *x, long n) { memcpy((void *)8, x, n); return 1; }");
    write("mine.c",
          "int vendor_copy(float *, long); void scale(long n, float a, float *x, float *y) { y[0] = "
          "vendor_copy(x, n); }");
    const auto perfcal_itself = std::exchange(program, "/bin/sh");
    ASSERT_EQ(perfcal({"-c",
                       "cc -shared -fPIC vendor.c -o libvendor.so.4.2.1 -Wl,-soname,libvendor.so.4 && ln -s "
                       "libvendor.so.4.2.1 libvendor.so.4 && "
                       "cc -shared -fPIC mine.c -o libmine.so libvendor.so.4 '-Wl,-rpath,$ORIGIN'"})
                  .status,
              0);
    program = perfcal_itself;
    write_scale("cpu", {{"vendors", ""}, {"sound", sound_loop}}, small);
    write("scale.toml",
          replaced(read_file(folder / "scale.toml"), "source = 'vendors.c'", "library = 'libmine.so'"));

    const json results = qualify({"scale.toml", "--device", "cpu"}, true).at("results");
    EXPECT_EQ(
        row(results, "variant", "vendors").at("cause"),
        fmt::format("SIGSEGV (Segmentation fault) in {}/libvendor.so.4 (version 4.2.1)", folder.string()));
    EXPECT_EQ(row(results, "variant", "sound").at("outcome"), "ok");

    answer({"repro", "--dir", "bug"});
    for (const char* library : {"libmine.so", "libvendor.so.4"}) remove(folder / library);
    program = folder / "bug" / "run.sh";
    EXPECT_THAT(perfcal({}).out, HasSubstr("bug/src/libvendor.so.4"));
}

TEST_F(Qualify, EveryProbeAndItsClocksOnCuda) {
    REQUIRE_BACKEND("cuda");
    const json results = qualify({"probes", "--device", "cuda0"}).at("results");
    EXPECT_EQ(results.size(), 7);
    EXPECT_EQ(sql("SELECT DISTINCT sizes FROM cell WHERE sizes ->> 0 > 1e9 AND outcome = 'ok' ORDER BY 1"),
              (Words{"[2147483648]", "[4294967296]"}));
    EXPECT_EQ(sql("SELECT min(clock_mhz) > 100 FROM cell"), Words{"1"});
}

TEST_F(Qualify, OnCudaAKernelThatKeepsAPointerIn32BitsIsNotLaunched) {
    REQUIRE_BACKEND("cuda");
    write_scale("cuda",
                {{"narrow", ""},
                 {"optimised_badly", "#ifdef __CUDACC_DEBUG__\nif (i < len) y[i] = a * x[i];\n#endif"}},
                small);
    write("narrow.cu", "__global__ void scale(long len, float a, unsigned x, float *y) {}");
    const json results = qualify({"scale.toml", "--device", "cuda0"}, true).at("results");
    EXPECT_THAT(row(results, "variant", "narrow").at("cause"),
                HasSubstr("(u32), and the manifest's 'x' is a buffer"));
    EXPECT_EQ(row(results, "variant", "optimised_badly").at("unoptimised"), "it builds and passes with -G");
}

}  // namespace
}  // namespace perfcal::test
