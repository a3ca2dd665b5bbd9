#include "core/text.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

using Commands = ProgramTest;

TEST_F(Commands, ANewCodeletWorksAsItIsFromCalibrateToPlace) {
    REQUIRE_BACKEND("opencl");
    EXPECT_EQ(answer({"new", "my-blur"}).at("manifest"), "my-blur/my-blur.toml");
    const json calibrated = answer({"calibrate", "my-blur", "--budget", "5s"});
    const size_t devices = answer({"devices"}).at("devices").size();
    EXPECT_EQ(calibrated.at("results").size(), devices);
    EXPECT_EQ(row(answer({"codelets"}).at("codelets"), "name", "my-blur").at("variants").size(), 3);

    const json predictions =
        answer({"predict", "my-blur/my-blur.toml", "n=2^26", "--device", "cpu"}).at("predictions");
    ASSERT_EQ(predictions.size(), 1);
    EXPECT_EQ(predictions[0].at("basis"), "extrapolated");
    EXPECT_EQ(predictions[0].at("sizes"), json({{"n", 1 << 26}}));
    EXPECT_THAT(answer({"place", "my-blur", "n=2^50"}, 3).at("missing").dump(), HasSubstr("do not fit"));

    const json placed = answer({"place", "my-blur", "n=5000"});
    ASSERT_EQ(placed.at("candidates").size(), devices);
    EXPECT_EQ(row(placed.at("candidates"), "device", "cpu").at("transfer_us"), 0);
    EXPECT_GT(row(placed.at("candidates"), "device", "opencl0").at("transfer_us"), 0);
    const json chosen = row(placed.at("candidates"), "device", placed.at("device"));
    for (const auto& candidate : placed.at("candidates")) {
        EXPECT_LE(chosen.at("finish_us"), candidate.at("finish_us"));
    }
    EXPECT_THAT(answer({"place", "my-blur", "n=5000", "--pageable"}, 3).at("missing").at(0).at("command"),
                HasSubstr("perfcal calibrate h2d_pageable d2h_pageable --device"));
}

TEST_F(Commands, NewOverwritesNothingAndStaysInItsFolder) {
    const auto mine = write("blur/blur.cu", "mine");
    EXPECT_THAT(answer({"new", "blur"}, 2).at("error"), HasSubstr("already exists"));
    EXPECT_EQ(read_file(mine), "mine");
    EXPECT_FALSE(exists(folder / "blur/blur.toml"));
    for (const char* name : {"../up", "a b", "triad", "d2d"}) answer({"new", name}, 2);
}

TEST_F(Commands, AFlagOfOneValueIsRefusedTheSecondTime) {
    EXPECT_EQ(answer({"new", "both", "--from", "a.c", "--from", "a.cl"}, 2).at("error"),
              "--from may be given only once; see `perfcal new --help`");
    EXPECT_THAT(perfcal({"--db", "a.db", "--db", "b.db", "runs"}).err,
                HasSubstr("--db may be given only once"));
}

TEST_F(Commands, ShowGivesRatesAndTheCommandForWhatIsMissing) {
    EXPECT_THAT(perfcal({"show"}).err, HasSubstr("run `perfcal calibrate`"));
    const Finished calibrated = perfcal({"calibrate", "triad", "--device", "cpu", "--budget", "1ms"});
    EXPECT_EQ(calibrated.status, 0);
    EXPECT_THAT(calibrated.out, HasSubstr("for lack of time or memory: triad"));
    EXPECT_THAT(calibrated.err, testing::Not(HasSubstr("identical")));
    const json point = answer({"show", "triad"}).at("models").at(0).at("points").at(0);
    EXPECT_DOUBLE_EQ(point.at("gb_per_s").get<double>(),
                     24 * point.at("sizes").at("n").get<double>() / point.at("time_us").get<double>() / 1e3);
    EXPECT_THAT(perfcal({"show"}).out,
                AllOf(HasSubstr("GFlop/s"), HasSubstr("perfcal calibrate aligned_copy blackscholes")));
    EXPECT_EQ(perfcal({"show", "dot"}).status, 3);
}

TEST_F(Commands, AnEmptyDatabaseGetsACommandThatFillsThatOne) {
    for (Words command : std::vector<Words>{{"show"},
                                            {"report"},
                                            {"predict", "triad", "n=5"},
                                            {"runs"},
                                            {"fit"},
                                            {"fleet"},
                                            {"validate"},
                                            {"history", "triad"},
                                            {"compare", "old", "new"},
                                            {"qualify", "--against", "old"},
                                            {"repro"},
                                            {"export", "csv"},
                                            {"export", "header"}}) {
        command.insert(command.end(), {"--db", "my results.db"});
        const Finished finished = perfcal(command);
        EXPECT_THAT(finished.out + finished.err,
                    testing::ContainsRegex("`perfcal [^`]* --db 'my results.db'`"))
            << command[0];
    }
    EXPECT_EQ(answer({"predict", "triad", "n=5", "--db", "other.db"}, 3).at("missing").at(0).at("command"),
              "perfcal calibrate triad --db other.db");
}

TEST_F(Commands, ExportsAQualificationsTimesUntilThereIsAModel) {
    write_scale("cpu", {{"v", sound_loop}}, "from = 8, to = 8");
    answer({"qualify", "scale.toml", "--device", "cpu", "--processes", "3"});
    EXPECT_EQ(answer({"export", "csv", "-o", "qualified.csv"}).at("rows"), 3);
    answer({"calibrate", "scale.toml", "--device", "cpu", "--label", "model"});
    answer({"qualify", "scale.toml", "--device", "cpu", "--processes", "3"});
    EXPECT_EQ(perfcal({"export", "csv"}).out, perfcal({"export", "csv", "--label", "model"}).out);
}

TEST_F(Commands, PredictTellsBadUsageFromAMissingModel) {
    answer({"predict", "triad", "n=100"}, 3);
    answer({"calibrate", "triad", "--device", "cpu-all", "--budget", "1ms"});
    answer({"predict", "triad", "n=100"});
    answer({"predict", "triad", "n=100", "--clock", "device"});
    for (const char* flag : {"--device=cpu", "--device=cuda0", "--cache=cold", "--variant=other"}) {
        EXPECT_EQ(answer({"predict", "triad", "n=100", flag}, 3).at("predictions").size(), 0) << flag;
    }
    for (const char* size : {"m=100", "100", "n=0", "n=-5", "n=ten"}) answer({"predict", "triad", size}, 2);
    answer({"predict", "triad"}, 2);
    answer({"predict", "triad", "n=1", "n=2"}, 2);
}

TEST_F(Commands, AnEditedSourceMakesItsModelStaleAndItStillAnswers) {
    write_scale("cpu", {{"sound", sound_loop}}, "from = 8, to = 8");
    answer({"calibrate", "scale.toml", "--device", "cpu"});
    EXPECT_EQ(perfcal({"predict", "scale", "n=8"}).err, "");
    write_scale("cpu", {{"sound", "abort();"}}, "from = 8, to = 8");
    answer({"calibrate", "scale", "--device", "cpu"}, 1);
    const Finished stale = perfcal({"predict", "scale", "n=8"});
    EXPECT_EQ(stale.status, 0);
    EXPECT_THAT(stale.err, HasSubstr("sound.c has changed"));
}

TEST_F(Commands, ModelsThatAreStaleForOneReasonGetOneWarning) {
    write_scale("cpu", {{"sound", sound_loop}}, "from = 8, to = 8");
    const std::string one = read_file(folder / "scale.toml");
    write("scale.toml",
          one + "\n[[variant]]\nname = 'twin'\nbackend = 'cpu'\nsource = 'sound.c'\nentry = 'scale'\n");
    answer({"calibrate", "scale.toml", "--device", "cpu"});
    write("sound.c", "edited");
    const Finished shown = perfcal({"show"});
    for (const std::string& warnings : {shown.err, perfcal({"validate"}).err})
        EXPECT_THAT(warnings, HasSubstr("each of scale/sound on cpu, scale/twin on cpu is stale"));
    EXPECT_EQ(std::ranges::count(shown.err, '\n'), 1) << shown.err;
}

TEST_F(Commands, DevicesGivesTopologyIdentityAndRemedies) {
    environment["HWLOC_SYNTHETIC"] = "package:2 numa:2 core:3 pu:2";
    environment["CUDA_VISIBLE_DEVICES"] = "";
    const json found = answer({"devices"});
    EXPECT_EQ(found.at("topology").at("numa_nodes").size(), 4);
    EXPECT_EQ(found.at("topology").at("threads"), 24);
    EXPECT_EQ(row(found.at("devices"), "id", "cpu-all").at("hardware").at("cores"), "12");
    EXPECT_THAT(row(found.at("devices"), "id", "cpu").at("shares_hardware_with").dump(),
                HasSubstr("cpu-all"));
    EXPECT_NE(row(found.at("unavailable"), "backend", "cuda").at("remedy"), "");
}

TEST_F(Commands, FindsTheDatabaseByFlagThenVariableThenDataHome) {
    const auto used = [&](const Words& more) {
        Words arguments{"calibrate", "d2d", "--device", "cpu", "--budget", "1ms"};
        arguments.insert(arguments.end(), more.begin(), more.end());
        return answer(arguments).at("database").get<std::string>();
    };
    environment["XDG_DATA_HOME"] = folder / "data";
    EXPECT_EQ(used({"--db", ":memory:"}), folder / ":memory:");
    EXPECT_TRUE(exists(folder / ":memory:"));
    EXPECT_EQ(used({}), database());
    environment["PERFCAL_DB"] = "";
    EXPECT_EQ(used({}), folder / "data/perfcal/perfcal.db");
}

TEST_F(Commands, EveryHelpHasExamplesAndPlainOutputHasNoEscapes) {
    for (const char* command : {"calibrate", "codelets", "devices", "export", "feedback", "new", "place",
                                "plan", "predict", "show"}) {
        const Finished help = perfcal({command, "--help"});
        EXPECT_EQ(perfcal({"help", command}).out, help.out);
        EXPECT_EQ(help.status, 0);
        EXPECT_THAT(help.out, HasSubstr(fmt::format("Examples:\n  perfcal {}", command)));
    }
    EXPECT_THAT(answer({"calibrat"}, 2).at("error"), HasSubstr("did you mean 'calibrate'?"));
    write_scale("cpu", {{"shouts", R"(puts("\033[2J\r"); exit(3);)"}});
    const Finished finished = perfcal({"calibrate", "scale.toml", "--device", "cpu"});
    EXPECT_THAT(finished.out, testing::StartsWith("FAILED scale/shouts on cpu: crash"));
    EXPECT_EQ((finished.out + finished.err).find_first_of("\033\r"), std::string::npos);
}

}  // namespace
}  // namespace perfcal::test
