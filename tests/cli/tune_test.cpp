#include <perfcal/perfcal.h>

#include <csignal>

#include "core/text.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

/// `scale`, whose variant `v` has tunables.
class Tune : public ProgramTest {
public:
    void write_tunable(const std::string& body, const std::string& tunables, const std::string& more = "",
                       const std::string& backend = "cpu") const {
        write_scale(backend, {{"v", body}}, "from = 1000, to = 262144");
        write("scale.toml",
              fmt::format("{}tunables = {{ {} }}\n{}\n", read_file(folder / "scale.toml"), tunables, more));
    }

    static Words tune_at_5000(const Words& more = {}) {
        Words arguments{"tune", "scale.toml", "--device", "cpu", "--at", "n=5000", "--budget", "20s"};
        arguments.insert(arguments.end(), more.begin(), more.end());
        return arguments;
    }

    json served_at(int64_t n) const {
        return answer({"predict", "scale", fmt::format("n={}", n)}).at("predictions").at(0).at("config");
    }

    /// Does the work `count` times over.
    static std::string repeated(const std::string& count) {
        return "for (volatile int r = 0; r < (" + count + "); ++r) {" + sound_loop +
               "__asm__ volatile(\"\" ::: \"memory\"); }";
    }
};

TEST_F(Tune, FaultyConfigurationsAreStoredAndNeverWin) {
    write_tunable(R"(
        #if MODE == 2
        *(volatile int *)8 = 1;
        #elif MODE == 3
        for (;;) pause();
        #elif MODE == 4
        len /= 2;
        #elif MODE == 5
        no such statement;
        #elif MODE == 6
        len -= len % 8;
        #endif
        )" + repeated("MODE == 0 ? 40 : MODE == 1 ? 8 : 1"),
                  "MODE = [0, 1, 2, 3, 4, 5, 6]");
    const json tuned = answer(tune_at_5000({"--timeout", "1s"}));
    const json& best = tuned.at("best");
    EXPECT_EQ(best.at("config").at("MODE"), 1) << "6 is faster, and wrong only at other sizes";
    EXPECT_GT(best.at("speedup_low"), 1.5);
    EXPECT_LE(best.at("speedup"), best.at("speedup_high"));
    EXPECT_GE(best.at("processes"), 3);
    EXPECT_EQ(tuned.at("trace").size(), 7);
    EXPECT_EQ(sql("SELECT DISTINCT outcome FROM trial WHERE outcome != 'ok' ORDER BY configuration"),
              (Words{"crash", "timeout", "wrong_result", "compile_error"}));
    EXPECT_EQ(served_at(5000).at("MODE"), 1);
}

TEST_F(Tune, AConfigurationThatIsWrongAtOneRemainderNeverWins) {
    write_tunable("if (MODE == 2 && len % 16 == 6) --len;" + repeated("MODE == 0 ? 40 : MODE == 1 ? 8 : 1"),
                  "MODE = [0, 1, 2]");
    EXPECT_EQ(answer(tune_at_5000()).at("best").at("config").at("MODE"), 1);
    EXPECT_EQ(sql("SELECT DISTINCT stage FROM trial WHERE outcome != 'ok'"), Words{"check"});
}

TEST_F(Tune, WhenTheLeaderOfTheFinalsFailsTheNextBestWins) {
    write_tunable(R"(
        static long process;
        if (WORK == 1 && !process) { FILE* f = fopen("tally", "a"); fputc('x', f); process = ftell(f); fclose(f); }
        if (process == 4) a += 1;)" +
                      repeated("WORK"),
                  "WORK = [40, 20, 8, 1]");
    EXPECT_EQ(answer(tune_at_5000()).at("best").at("config").at("WORK"), 8);
}

TEST_F(Tune, AConfigurationIsCompiledAgainOnceItsHeaderIsThere) {
    environment["CPATH"] = folder / "system";
    write_tunable("#if WORK == 1\n#include <absent.h>\n#endif\n" + repeated("WORK"), "WORK = [20, 1]");
    EXPECT_EQ(answer(tune_at_5000()).at("best").at("config").at("WORK"), 20);
    write("system/absent.h", "a += 1;\n");
    EXPECT_EQ(answer(tune_at_5000()).at("best").at("config").at("WORK"), 20);
    write("system/absent.h", "\n");
    EXPECT_EQ(answer(tune_at_5000()).at("best").at("config").at("WORK"), 1);
}

TEST_F(Tune, TheDefaultStaysWhenNothingBeatsIt) {
    write_tunable(repeated("WORK"), "WORK = [1, 5, 9]");
    const json best = answer(tune_at_5000()).at("best");
    EXPECT_EQ(best.at("default"), true);
    EXPECT_EQ(served_at(5000).at("WORK"), 1);
}

TEST_F(Tune, ABrokenDefaultIsReplaced) {
    write_tunable("if (MODE == 0) return;" + sound_loop, "MODE = [0, 1]");
    EXPECT_THAT(perfcal(tune_at_5000()).out, HasSubstr("The default fails: wrong_result"));
    EXPECT_EQ(served_at(100'000).at("MODE"), 1);
}

TEST_F(Tune, AWinnerThatHangsAtOtherSizesIsDropped) {
    write_tunable(
        "if (MODE == 2 && len % 8 != 0) for (;;) pause();" + repeated("MODE == 0 ? 40 : MODE == 1 ? 8 : 1"),
        "MODE = [0, 1, 2]");
    EXPECT_EQ(answer(tune_at_5000({"--timeout", "1h"})).at("best").at("config").at("MODE"), 1);
}

TEST_F(Tune, WithNoReferenceAWinnerAgreesWithItsDefaultConfiguration) {
    write_tunable(repeated("WORK"), "WORK = [20, 1]");
    write("scale.toml", replace_all(read_file(folder / "scale.toml"), "reference =", "# reference ="));
    EXPECT_THAT(perfcal(tune_at_5000()).out, HasSubstr("only found to agree with its default configuration"));
}

TEST_F(Tune, AWholeRealStaysAReal) {
    write_tunable("if (HALF / 2 == 0) return;" + sound_loop, "HALF = [1.0, 3.0]");
    EXPECT_THAT(answer(tune_at_5000()).at("results").at(0).at("failed_trials"), 0);
}

TEST_F(Tune, IfAllFailTheCommonestCauseIsShownAndNothingIsServed) {
    write_tunable("if (MODE == 1) abort();", "MODE = [0, 1, 2, 3]");
    const Finished finished = perfcal(tune_at_5000());
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.out, AllOf(HasSubstr("no configuration works"), HasSubstr("y[0] is unwritten")));
    EXPECT_TRUE(answer(tune_at_5000(), 1).at("best").is_null());
    EXPECT_NE(perfcal({"predict", "scale", "n=5000"}).status, 0);
}

TEST_F(Tune, RequirementsAreKeptAndImpossibleOnesAreNamed) {
    write_tunable(sound_loop, "A = [1, 2, 3, 4], B = [1, 2]", "require = ['A*B <= 3']");
    EXPECT_EQ(answer(tune_at_5000({"--strategy", "exhaustive"})).at("trace").size(), 4);
    write_tunable(sound_loop, "A = [1, 2, 3, 4], B = [1, 2]", "require = ['B > 1', 'A > 3', 'A < 4']");
    const Finished finished = perfcal(tune_at_5000());
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, AllOf(HasSubstr("scale.toml"), HasSubstr("\"A > 3\" removes the most")));
}

TEST_F(Tune, NothingIsEvaluatedTwiceUnlessTheSourceChanges) {
    const auto evaluated = [&](const Words& more) {
        std::set<int> values;
        const json tuned = answer(tune_at_5000(more));
        for (const auto& each : tuned.at("trace")) values.insert(each.at("config").at("WORK").get<int>());
        return values;
    };
    write_tunable(repeated("WORK"), "WORK = [30, 25, 20, 15, 10, 1]");
    std::set<int> all = evaluated({"--evaluations", "2"});
    std::set<int> rest = evaluated({});
    EXPECT_EQ(std::pair(all.size(), rest.size()), std::pair(2UL, 4UL));
    all.merge(rest);
    EXPECT_EQ(all.size(), 6);

    write_tunable(repeated("WORK + 0"), "WORK = [30, 25, 20, 15, 10, 1]");
    EXPECT_EQ(evaluated({"--evaluations", "2"}), (std::set{1, 30})) << "the old winner is tried again";
}

TEST_F(Tune, AnInterruptedSearchGoesOn) {
    write_tunable(
        "if (W == 3 && access(\"go\", F_OK) != 0) { fclose(fopen(\"here\", \"w\")); for (;;) pause(); }" +
            repeated("W"),
        "W = [1, 2, 3, 4]");
    const Words arguments = tune_at_5000({"--strategy", "exhaustive"});
    const pid_t process = start(arguments);
    EXPECT_TRUE(eventually([&] { return exists(folder / "here"); }));
    kill(process, SIGINT);
    EXPECT_EQ(finish(process).status, 3);

    write("go", "");
    const json result = answer(arguments).at("results").at(0);
    EXPECT_EQ(result.at("resumed"), 2);
    EXPECT_EQ(result.at("evaluations"), 2);
    EXPECT_EQ(result.at("failed_trials"), 0);
}

TEST_F(Tune, EachRangeOfSizesHasItsWinnerInPredictTheLibraryAndAHeader) {
    write_tunable(repeated("(KIND == 1 && len < 16000) || (KIND == 2 && len >= 16000) ? 1 : 10"),
                  "KIND = [0, 1, 2]");
    answer({"tune", "scale.toml", "--device", "cpu", "--budget", "20s"});
    EXPECT_EQ(served_at(2000).at("KIND"), 1);
    EXPECT_EQ(served_at(200'000).at("KIND"), 2);

    perfcal_models* models = nullptr;
    const perfcal_model* model = nullptr;
    ASSERT_EQ(perfcal_open(database().c_str(), &models), PERFCAL_OK);
    ASSERT_EQ(perfcal_find(models, "scale", "cpu", &model), PERFCAL_OK);
    perfcal_parameter parameter{};
    size_t total = 0;
    const std::array<int64_t, 2> sizes{2000, 200'000};
    EXPECT_EQ(perfcal_parameters(model, nullptr, sizes.data(), 1, &parameter, 1, &total), PERFCAL_OK);
    EXPECT_EQ(fmt::format("{} {}={}", total, parameter.name, parameter.text), "1 KIND=1");
    EXPECT_EQ(perfcal_find_parameter(model, "v", &sizes[1], 1, "KIND", &parameter), PERFCAL_OK);
    EXPECT_EQ(parameter.number, 2);
    EXPECT_EQ(perfcal_find_parameter(model, "v", &sizes[1], 1, "OTHER", &parameter), PERFCAL_BAD_ARGUMENT);
    perfcal_close(models);

    answer({"export", "header", "scale", "-o", "tuned.h"});
    write("user.c",
          "#include \"tuned.h\"\n#include \"tuned.h\"\nint main(void) {"
          "return 10 * perfcal_scale_v_cpu(2000)->KIND + perfcal_scale_v_cpu(200000)->KIND; }\n");
    program = "/usr/bin/env";
    EXPECT_EQ(perfcal({"cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "user.c"}).err, "");
    EXPECT_EQ(perfcal({"./a.out"}).status, 12);
}

TEST_F(Tune, CalibrateTunesAndLaterRunsKeepTheResult) {
    write_tunable(repeated("WORK"), "WORK = [20, 1]");
    const Words calibrate{"calibrate", "scale.toml", "--device", "cpu", "--budget", "20s"};
    const auto work_after = [&](const char* flag) {
        Words arguments = calibrate;
        arguments.emplace_back(flag);
        answer(arguments);
        return served_at(50'000).at("WORK");
    };
    EXPECT_EQ(work_after("--tune"), 1);
    EXPECT_EQ(work_after("--force"), 1);
    EXPECT_EQ(work_after("--defaults"), 20);
}

class TuneOn : public Tune, public testing::WithParamInterface<std::string> {};

TEST_P(TuneOn, AValueReachesTheCompilerAsItIs) {
    const std::string backend = GetParam();
    if (const std::string reason = absence_of(backend); !reason.empty()) GTEST_SKIP() << reason;
    write_tunable((backend == "cpu" ? "for (long i = 0; i < len; ++i)" : "if (i < len)") +
                      std::string(" y[i] = FACTOR * x[i];"),
                  R"--(FACTOR = ["(a + 0)", "(sizeof \"; touch $(touch made)\" > 1 ? a : 0)", "(a + 1)"])--",
                  "", backend);
    const json trace = answer({"tune", "scale.toml", "--device", backend == "cpu" ? backend : backend + "0",
                               "--at", "n=5000", "--strategy", "exhaustive", "--evaluations", "3"})
                           .at("trace");
    ASSERT_EQ(trace.size(), 3);
    EXPECT_EQ(trace[1].at("outcome"), "ok") << trace[1];
    EXPECT_EQ(trace[2].at("outcome"), "wrong_result");
    EXPECT_FALSE(exists(folder / "made"));
}

INSTANTIATE_TEST_SUITE_P(BackEnds, TuneOn, testing::Values("cpu", "opencl", "cuda"),
                         [](const auto& each) { return each.param; });

using Replay = ProgramTest;

TEST_F(Replay, FindsTheBestAndPassesOverFailures) {
    write("space.csv",
          "block,type,time_us\n1,float,9\n2,float,4.5\n4,float,\n1,half,0\n2,half,nan\n4,half,7\n");
    const json replayed = answer({"tune", "--replay", "space.csv", "--seed", "1"});
    EXPECT_EQ(replayed.at("best"),
              json::parse(R"({"config": {"block": 2, "type": "float"}, "time_us": 4.5})"));
    EXPECT_EQ(replayed.at("trace").size(), 6);
    EXPECT_EQ(
        answer({"tune", "--replay", "space.csv", "--evaluations", "4", "--seed", "1"}).at("trace").size(), 4);

    write("saved.csv",
          "My space\r\n\r\nblock;type;Time_US\r\n4;half;7\r\n2;float;4,5\r\n1;float;9\r\n"
          "4;float;\r\n1;half;0\r\n2;half;nan\r\n");
    EXPECT_EQ(answer({"tune", "--replay", "saved.csv", "--seed", "1"}), replayed);
    EXPECT_FALSE(exists(database()));
}

TEST_F(Replay, BadFilesAreNamed) {
    const auto complaint = [&](const std::string& text, int status) {
        write("space.csv", text);
        const Finished finished = perfcal({"tune", "--replay", "space.csv"});
        EXPECT_EQ(finished.status, status) << text;
        return finished.err;
    };
    EXPECT_THAT(complaint("block,time_us\n1,5\n2,quick\n", 2), HasSubstr("space.csv:3"));
    EXPECT_THAT(complaint("block,time_us\n", 2), HasSubstr("no rows"));
    EXPECT_THAT(complaint("block,time_us\n1,\n2,0\n", 1), HasSubstr("all 2 evaluations failed"));
}

}  // namespace
}  // namespace perfcal::test
