// What a second `calibrate` measures, and what it only confirms.

#include "core/text.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

/// Its kernel waits on the clock, so that a busy machine does not look like a changed one.
class Recalibration : public ProgramTest {
public:
    Recalibration() {
        environment["XDG_CACHE_HOME"] = folder / "cache";
        write("factor.h", "#define FACTOR a\n");
        write_scale("cpu", {{"v", R"(
            #include "factor.h"
            struct timespec start, now;
            clock_gettime(CLOCK_MONOTONIC, &start);
            for (long i = 0; i < len; ++i) y[i] = FACTOR * x[i];
            if (getenv("WRONG") && len == 4321) y[0] = 9;
            do clock_gettime(CLOCK_MONOTONIC, &now);
            while ((now.tv_sec - start.tv_sec) * 1e9 + now.tv_nsec - start.tv_nsec < (getenv("SLOW") ? 4e5 : 1e5));
            )"}},
                    "from = 1000, to = 8000");
    }

    json calibrated(const Words& more = {}, int status = 0) const {
        Words arguments{"calibrate", "scale.toml", "--device", "cpu", "--budget", "20s"};
        arguments.insert(arguments.end(), more.begin(), more.end());
        return answer(arguments, status).at("results").at(0);
    }

    std::string why_measured(const Words& more = {}) const {
        return calibrated(more).value("reason", "current");
    }

    double predicted_us() const {
        return answer({"predict", "scale", "n=3000"}).at("predictions").at(0).at("time_us");
    }
};

TEST_F(Recalibration, ACurrentModelIsConfirmedAndLeftAsItIs) {
    EXPECT_EQ(why_measured(), "it has no model");
    const double before_us = predicted_us();
    EXPECT_EQ(calibrated().at("status"), "current");
    EXPECT_EQ(predicted_us(), before_us);
    EXPECT_EQ(sql("SELECT role FROM series"), (Words{"model", "spot_check"}));
    EXPECT_THAT(perfcal({"calibrate", "scale", "--device", "cpu", "--budget", "1h"}).out,
                HasSubstr("Current, by a spot check: scale/v on cpu"));
}

TEST_F(Recalibration, AskingForMoreMeasuresAgain) {
    calibrated();
    EXPECT_EQ(why_measured({"--force"}), "--force");
    EXPECT_EQ(why_measured({"--target-error", "1%"}), "--target-error is tighter");
    EXPECT_EQ(why_measured({"--target-error", "1.5%"}), "current");
    EXPECT_EQ(why_measured({"--at", "n=9999"}), "--at names a new size");
    EXPECT_EQ(why_measured({"--cache", "cold"}), "it has no model");
    EXPECT_EQ(sql("SELECT count(*) FROM series WHERE serves"), Words{"2"}) << "one for each cache state";
}

TEST_F(Recalibration, AModelThatItsBudgetCutShortIsNotCurrent) {
    answer({"calibrate", "scale.toml", "--device", "cpu", "--budget", "1ms"});
    EXPECT_EQ(why_measured(), "its model has too few sizes");
    EXPECT_EQ(why_measured(), "current");
}

TEST_F(Recalibration, ARunThatDidNotCompleteIsNotCurrent) {
    calibrated();
    sql("UPDATE run SET status = 'interrupted'");
    EXPECT_EQ(why_measured(), "its run did not complete");
}

TEST_F(Recalibration, AModelThatNoLongerHoldsIsReplaced) {
    calibrated();
    const double before_us = predicted_us();
    environment["SLOW"] = "1";
    EXPECT_THAT(why_measured(), HasSubstr("a spot check took"));
    EXPECT_GT(predicted_us(), 2 * before_us);
}

TEST_F(Recalibration, RefiningDoesNotBuildOnAModelThatNoLongerHolds) {
    calibrated();
    const double before_us = predicted_us();
    environment["SLOW"] = "1";
    calibrated({"--at", "n=5001"});
    EXPECT_GT(predicted_us(), 2 * before_us);
}

TEST_F(Recalibration, EachCacheStateIsChecked) {
    calibrated({"--cache", "both"});
    environment["SLOW"] = "1";
    calibrated();
    EXPECT_THAT(why_measured({"--cache", "both"}), HasSubstr("a spot check took"));
}

TEST_F(Recalibration, ASizeThatFailedIsTriedAgain) {
    environment["WRONG"] = "1";
    calibrated({"--at", "n=4321"}, 1);
    calibrated({}, 1);
    environment.erase("WRONG");
    calibrated();
    EXPECT_EQ(answer({"predict", "scale", "n=4321"}).at("predictions").at(0).at("failed_elsewhere"), false);
}

TEST_F(Recalibration, TheCodeCacheSeesAnEditDeepInALargeHeaderAndAHeaderThatHidesAnother) {
    const std::string padding(1 << 20, '\n');
    remove(folder / "factor.h");
    write("scale.toml", read_file(folder / "scale.toml") + "options = ['-Iinclude']\n");
    write("include/factor.h", padding + "#define FACTOR 2\n" + padding);
    calibrated();
    write("factor.h", "#define FACTOR 3\n");
    calibrated({}, 1);
    remove(folder / "factor.h");
    calibrated();
    write("include/factor.h", padding + "#define FACTOR 3\n" + padding);
    calibrated({}, 1);
}

TEST_F(Recalibration, AChangedHeaderIsCompiledAndChecked) {
    calibrated();
    EXPECT_FALSE(is_empty(folder / "cache/perfcal/code"));
    write("factor.h", "#define FACTOR 3\n");
    const json result = calibrated({}, 1);
    EXPECT_EQ(result.at("outcome"), "wrong_result");
    EXPECT_EQ(result.at("reason"), "the source has changed");
}

TEST_F(Recalibration, TimingsAccountForTheWholeRun) {
    const json run = answer({"calibrate", "scale.toml", "--device", "cpu", "--timings"});
    double total_us = 0;
    for (const auto& each : run.at("timings")) total_us += each.get<double>();
    EXPECT_GT(run.at("timings").at("timed_executions_us"), 0);
    EXPECT_GT(run.at("timings").at("compiling_us"), 0);
    EXPECT_NEAR(total_us / run.at("elapsed_us").get<double>(), 1, 0.2);
    EXPECT_EQ(run.at("run"), answer({"runs"}).at("runs").back().at("id"));
}

}  // namespace
}  // namespace perfcal::test
