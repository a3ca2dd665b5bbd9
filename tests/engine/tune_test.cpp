#include "core/text.h"
#include "tests/engine/simulated.h"

namespace perfcal::test {
namespace {

class Searching : public Simulated {
public:
    /// `slowdown` is of each BLOCK, from 1 to 16; the first is the default.
    void set_costs(const std::function<double(int block, double n)>& slowdown) {
        device().cost = [=](const Work& work) {
            const bool is_tuned = work.configuration.contains("BLOCK");
            return 1e-3 * work.bytes * (is_tuned ? slowdown(block_of(work), work.scalars.at("n")) : 1);
        };
    }

    static int block_of(const Work& work) { return std::stoi(work.configuration.at("BLOCK")); }

    engine::Calibration tune_for(double budget_s, const Words& pins = {}, uint32_t seed = 1) {
        const std::string path =
            codelet({"plain"}, "", "tunables = { BLOCK = [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16] }");
        return engine::tune({.codelets = {path}, .budget_s = budget_s, .pins = pins, .seed = seed},
                            {.starts_afresh = true}, context());
    }

    static std::string block_at(const engine::Calibration& run, int64_t n) {
        return run.tunings.results.at(0).tuning.value().at(Sizes{n}).at("BLOCK");
    }
};

TEST_F(Searching, EachRangeGetsItsFastestWithinTheBudget) {
    set_costs([](int block, double n) { return 1 + 0.1 * std::abs(block - (n < 30'000 ? 4 : 12)); });
    const engine::Calibration run = tune_for(60);
    EXPECT_EQ(block_at(run, 2000), "4");
    EXPECT_EQ(block_at(run, 1'000'000), "12");
    EXPECT_LE(run.seconds, 60);
    EXPECT_NEAR(predicted_us(1'000'000) / 8000, 1, 0.02);
}

TEST_F(Searching, ARangeDoesNotEndAtTheLastSizeThatItWon) {
    // The others are so alike that the finals often overturn the survey's order. The default overtakes them
    // just below a size that is timed.
    device().process_noise = 0.05;
    set_costs([](int block, double n) {
        return block == 1 ? (n < 131'000 ? 1.5 : 0.8) : 1 + 0.06 * std::sin(block * std::log(n) * 7);
    });
    for (uint32_t seed = 0; seed < 12; ++seed) {
        invocation.database = folder / fmt::format("{}.db", seed);
        const engine::Calibration run = tune_for(60, {}, seed);
        int64_t last_won = 0;
        for (const auto& winner : run.tunings.results.at(0).winners) {
            if (winner.configuration.at("BLOCK") != "1") last_won = winner.finals.sizes.at(0);
        }
        EXPECT_NE(block_at(run, last_won + last_won / 10), "1") << "seed " << seed << " " << last_won;
    }
}

TEST_F(Searching, ASlowKernelsBudgetGoesToNewConfigurationsAndAHopelessOneIsAbandoned) {
    set_costs(
        [](int block, double /*n*/) { return block % 4 == 0 ? 1e4 : 100 - 3 * block; });  // 0.8 s at first
    const std::string path =
        codelet({"plain"}, "", "tunables = { BLOCK = [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16] }");
    write("scale.toml", replaced(read_file(path), "from = 1024, to = 16777216", "values = [1000000]"));
    const engine::Calibration run =
        engine::tune({.codelets = {path}, .budget_s = 30, .seed = 1}, {}, context());
    EXPECT_EQ(run.tunings.results.at(0).trace.size(), 16);
    EXPECT_EQ(block_at(run, 1'000'000), "15");
    EXPECT_LE(run.seconds, 30);
}

TEST_F(Searching, ANumberOfEvaluationsIsMadeEvenIfOneCompilationOutlastsTheUsualBudget) {
    device() = SimulatedDevice("opencl0");
    device().compile_s = 70;
    set_costs([](int block, double /*n*/) { return 5 - block; });
    const std::string path = codelet({"plain"}, "", "tunables = { BLOCK = [1,2,3,4] }");
    const engine::Calibration run =
        engine::tune({.codelets = {path}, .compile_timeout_s = 100, .pins = {"n=100000"}, .seed = 1},
                     {.evaluations = 4, .has_budget = false}, context());
    EXPECT_EQ(block_at(run, 100'000), "4");
}

TEST_F(Searching, ADeviceCompilesBesideItsTimings) {
    device() = SimulatedDevice("opencl0");
    device().compile_s = 2;
    set_costs([](int block, double /*n*/) { return 1 + 0.1 * std::abs(block - 9); });
    const engine::Calibration run = tune_for(20, {"n=100000"});  // one after another would take 32 s
    EXPECT_EQ(run.tunings.results.at(0).trace.size(), 16);
    EXPECT_EQ(block_at(run, 100'000), "9");
}

TEST_F(Searching, TheLuckiestOfEqualsDoesNotDisplaceTheDefault) {
    device().process_noise = 0.05;
    set_costs([](int /*block*/, double /*n*/) { return 1; });
    int displaced = 0;
    for (uint32_t seed = 0; seed < 10; ++seed) {
        invocation.database = folder / fmt::format("{}.db", seed);
        displaced += block_at(tune_for(30, {"n=100000"}, seed), 100'000) != "1" ? 1 : 0;
    }
    EXPECT_LE(displaced, 1);
}

TEST_F(Searching, TheFinalsFindAGainThatIsSmallerThanTheNoiseOfOneProcess) {
    device().process_noise = 0.04;
    set_costs([](int block, double /*n*/) { return block == 1 ? 1 : block == 7 ? 0.94 : 1.3; });
    const engine::Calibration run = tune_for(60, {"n=100000"});
    const auto& [finals, configuration, time_us] = run.tunings.results.at(0).winners.at(0);
    EXPECT_EQ(configuration.at("BLOCK"), "7");
    EXPECT_GT(finals.speedup(configuration).value().low, 1);
    EXPECT_GT(finals.speedup(configuration).value().high, 1 / 0.94);
}

TEST_F(Searching, TheRunnerUpWinsIfTheFastestIsWrongAtOneRemainder) {
    set_costs([](int block, double /*n*/) { return 2 - 0.05 * block; });
    device().fault = fault_if(
        [](const Work& work) { return block_of(work) == 16 && std::fmod(work.scalars.at("n"), 8) == 5; },
        Outcome::wrong_result, Phase::verify);
    const engine::Calibration run = tune_for(30, {"n=65536"});
    EXPECT_EQ(block_at(run, 65'536), "15");
    EXPECT_EQ(run.status(), ExitStatus::ok);
}

TEST_F(Searching, AHangIsCutShortByTheBestTimeSoFar) {
    set_costs([](int block, double /*n*/) { return block % 2 == 0 ? INFINITY : 2 - 0.05 * block; });
    const engine::Calibration run = tune_for(30, {"n=65536"});  // eight whole timeouts would take 80 s
    EXPECT_EQ(std::ranges::count_if(run.tunings.results.at(0).trace,
                                    [](const auto& each) { return each.failure.has_value(); }),
              8);
    EXPECT_EQ(block_at(run, 65'536), "15");
}

TEST_F(Searching, IfNothingWorksThatIsAFinding) {
    device().fault = fault_if(is_named("plain"), Outcome::crash, Phase::execute);
    const engine::Tunings tunings = tune_for(30).tunings;
    EXPECT_EQ(tunings.status(), ExitStatus::finding);
    EXPECT_EQ(tunings.results.at(0).cause.value().failure.value().outcome, Outcome::crash);
}

}  // namespace

}  // namespace perfcal::test
