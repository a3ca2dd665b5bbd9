// `perfcal check` on real workers. Whether this machine is idle is not known, so no test needs it to be
// healthy.

#include "tests/support/program.h"

namespace perfcal::test {
namespace {

using testing::Not;

class CheckCommand : public ProgramTest {
public:
    json check(Words arguments) const {
        arguments.insert(arguments.begin(), {"check", "--json"});
        const Finished finished = perfcal(arguments);
        json result = json::parse(finished.out);
        const std::map<std::string, int> statuses{
            {"healthy", 0}, {"degraded", 1}, {"faulty", 1}, {"incomplete", 3}};
        EXPECT_EQ(finished.status, statuses.at(result.at("verdict")));
        return result;
    }

    static json named(const json& result, const std::string& name) {
        return row(result.at("checks"), "name", name);
    }

    /// PoCL as a card on the PCI bus, of which a stand-in for NVML knows.
    json check_card(const std::string& driver_faults, const std::string& nvml_faults, Words more = {}) {
        environment["LD_PRELOAD"] = build_folder() / "lib/libfaulty_driver.so";
        environment["LD_LIBRARY_PATH"] =
            (build_folder() / "lib/stand-ins:").string() + perfcal::environment("LD_LIBRARY_PATH");
        environment["DRIVER_FAULT"] = "poses_as_gpu on_pci " + driver_faults;
        environment["NVML_FAULT"] = nvml_faults;
        more.insert(more.end(), {"--device", "opencl0", "--budget", "4s", "--burn", "0.2s"});
        return check(more);
    }
};

TEST_F(CheckCommand, NamesAFlippedBitAndWhatNvmlReportsInEveryForm) {
    REQUIRE_BACKEND("opencl");
    const json result =
        check_card("flips_a_bit", "uncorrected pending_row low_cap",
                   {"-o", "node.prom", "-o", "node.xml", "-o", "node.txt", "--ignore", "power_cap"});
    EXPECT_EQ(result.at("verdict"), "faulty");
    EXPECT_THAT(named(result, "memory_pattern").at("cause"),
                HasSubstr(fmt::format("offset {} ", (128 << 20) + 12'345'678)));
    EXPECT_EQ(named(result, "memory_errors").at("measured"), 2);
    EXPECT_EQ(named(result, "remapped_rows").at("status"), "low");
    EXPECT_EQ(named(result, "power_cap").at("ignored"), true);

    EXPECT_THAT(read_file(folder / "node.txt"),
                AllOf(HasSubstr("FAILED  memory_errors on opencl0"), HasSubstr("Next: reset the card"),
                      Not(HasSubstr("LOW     power_cap"))));
    EXPECT_THAT(read_file(folder / "node.xml"), HasSubstr("<failure message=\"memory_errors on opencl0"));
    EXPECT_THAT(
        read_file(folder / "node.prom"),
        AllOf(HasSubstr("perfcal_check_verdict{verdict=\"faulty\"} 1\n"),
              HasSubstr("perfcal_check_verdict{verdict=\"healthy\"} 0\n"),
              HasSubstr("perfcal_check_expected{device=\"opencl0\",name=\"power_cap\",unit=\"W\"} 700\n")));
    EXPECT_EQ(answer({"history"}).at("runs").at(0).at("checks"), result.at("checks"));
    EXPECT_THAT(report({}, "fail"), HasSubstr("The machine is faulty: memory_pattern on opencl0"));
}

TEST_F(CheckCommand, SoundMemoryPassesAndACrashInNvmlIsSurvived) {
    REQUIRE_BACKEND("opencl");
    // Unlike a real card, this one slows down under the load if another program takes the host's cores.
    const json result = check_card("", "crash", {"--ignore", "load"});
    EXPECT_EQ(named(result, "memory_pattern").at("status"), "ok");
    EXPECT_THAT(named(result, "memory_errors").at("cause"), HasSubstr("sensors could not be read"));
    EXPECT_EQ(result.at("verdict"), "incomplete");
}

TEST_F(CheckCommand, AFleetNamesTheNodeUntilALaterCheckClearsIt) {
    REQUIRE_BACKEND("opencl");
    environment["PERFCAL_HOST"] = "gpu07";
    check_card("", "uncorrected", {"--shard-dir", "shards"});
    answer({"merge", "shards"});
    const json fleet = answer({"fleet"}, 1);
    EXPECT_EQ(fleet.at("verdicts").at("gpu07"), "faulty");
    EXPECT_EQ(row(fleet.at("findings"), "kind", "check").at("name"), "memory_errors");

    check_card("", "crash");
    EXPECT_EQ(answer({"fleet"}, 1).at("verdicts").at("gpu07"), "faulty") << "it could not look";
    check_card("", "");
    EXPECT_NE(answer({"fleet"}).at("verdicts").at("gpu07"), "faulty");
    EXPECT_THAT(perfcal({"history"}).out, HasSubstr("faulty: memory_errors on opencl0"));
}

TEST_F(CheckCommand, OpenBlasOldestCodeIsNeverHealthyNorAPass) {
#ifndef __x86_64__
    GTEST_SKIP() << "that code is for x86";
#endif
    environment["OPENBLAS_CORETYPE"] = "Prescott";
    const json result = check({"--device", "cpu", "--budget", "30s", "--burn", "0.2s"});
    const json dgemm = named(result, "dgemm");
    if (dgemm.at("prevented") == true) GTEST_SKIP() << dgemm.at("cause");
    EXPECT_EQ(result.at("verdict"), "degraded");
    EXPECT_THAT(dgemm.at("cause"), HasSubstr("BLAS uses code for an older processor"));
    EXPECT_THAT(report({}, "fail"), HasSubstr("OPENBLAS_CORETYPE"));
    EXPECT_EQ(answer({"predict", "dgemm", "m=60", "n=60", "k=60"}, 3).at("predictions").size(), 0)
        << "a check gives no model";
}

TEST_F(CheckCommand, Avx2CodeIsHeldToItsOwnPeakAndNamed) {
    if (read_file("/proc/cpuinfo").find(" avx512f") == std::string::npos) GTEST_SKIP() << "needs AVX-512";
    environment["OPENBLAS_CORETYPE"] = "Haswell";
    json dgemm;
    // A neighbour may slow one run. Held to the wider peak, it would be low in all.
    for (int attempt = 0; attempt < 4 && dgemm["status"] != "ok"; ++attempt)
        dgemm = named(check({"--device", "cpu", "--budget", "10s", "--burn", "0.2s"}), "dgemm");
    if (dgemm.at("status") == "unknown") GTEST_SKIP() << dgemm.at("cause");
    EXPECT_THAT(dgemm.at("cause"), HasSubstr("leaves AVX-512 unused"));
}

TEST_F(CheckCommand, ADeviceThatIsAbsentOrADriverThatCrashesIsIncomplete) {
    const json absent = check({"--device", "opencl63"});
    EXPECT_EQ(absent.at("verdict"), "incomplete");
    EXPECT_EQ(named(absent, "present").at("device"), "opencl63");

    REQUIRE_BACKEND("opencl");
    environment["LD_PRELOAD"] = build_folder() / "lib/libfaulty_driver.so";
    environment["DRIVER_FAULT"] = "crash_listing";
    environment["CUDA_VISIBLE_DEVICES"] = "";
    EXPECT_THAT(named(check({"--budget", "0.1s"}), "present").at("cause"),
                HasSubstr("failed while listing devices"));
}

TEST_F(CheckCommand, ARankWithNothingLeftToCheckAnswersWithNoVerdict) {
    environment.insert({{"SLURM_JOB_ID", "7"}, {"SLURM_STEP_ID", "0"}, {"SLURM_STEP_NUM_TASKS", "2"}});
    // Ranks share a shard only if their command lines are the same, word for word.
    const Words arguments{"check",  "--device", "cpu",         "--budget", "4s",
                          "--burn", "0.2s",     "--shard-dir", "shards"};
    Words first = arguments;
    first.emplace_back("--json");
    if (named(json::parse(perfcal(first).out), "memory").at("measured").is_null())
        GTEST_SKIP() << "it had no time to measure";
    EXPECT_TRUE(answer(arguments).at("verdict").is_null());
}

TEST_F(CheckCommand, MistakesAreRefusedBeforeAnythingRuns) {
    for (const auto& [words, message] :
         std::map<Words, std::string>{{{"--ignore", "powercap"}, "did you mean 'power_cap'"},
                                      {{"-o", "node.md"}, ".txt, .json, .xml or .prom"},
                                      {{"--burn", "long"}, "--burn"}}) {
        Words arguments = words;
        arguments.insert(arguments.begin(), "check");
        const Finished finished = perfcal(arguments);
        EXPECT_EQ(finished.status, 2);
        EXPECT_THAT(finished.err, HasSubstr(message));
    }
    EXPECT_EQ(perfcal({"history"}).status, 3);
    EXPECT_FALSE(exists(database()));
}

TEST_F(CheckCommand, CudaCardHasEveryRateAndItsMemoryIsTested) {
    REQUIRE_BACKEND("cuda");
    const json result = check({"--device", "cuda0", "--budget", "25s"});
    EXPECT_NE(result.at("verdict"), "faulty") << result;
    for (const char* name : {"dgemm", "sgemm", "memory", "link_h2d", "clock", "load"})
        EXPECT_GT(named(result, name).at("measured"), 0) << name;
    const json pattern = named(result, "memory_pattern");
    EXPECT_GT(pattern.at("measured").get<double>(), 0.9 * pattern.at("expected").get<double>());
}

}  // namespace
}  // namespace perfcal::test
