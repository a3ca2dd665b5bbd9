#include "tests/engine/simulated.h"

namespace perfcal::test {
namespace {

using Calibrating = Simulated;
using engine::calibrate;

/// No model of it is ever good enough, so it takes all the time that it is given.
double rough_cost(const Work& work) {
    return 1e-3 * work.bytes * (1.5 + std::sin(work.bytes));
}

TEST_F(Calibrating, ADefaultRunOfFiveDevicesKeepsItsBudgetAndModelsEverything) {
    machine.devices = five_devices();
    const engine::Calibration run = calibrate({.seed = 1}, context());
    EXPECT_EQ(run.status(), ExitStatus::ok);
    EXPECT_LE(run.seconds, 60);
    EXPECT_GE(run.seconds, 50);
    for (const auto& series : run.series)
        EXPECT_GE(series.sweep->measured_count(), 3) << series_label(series.record());
    EXPECT_EQ(std::ranges::count(run.models, Clock::host, &FittedModel::clock), std::ssize(run.series));
}

TEST_F(Calibrating, TheSameSeedGivesTheSameRun) {
    const auto digest = [&](const char* name, uint32_t seed) {
        Simulator own(five_devices());
        const Invocation elsewhere{folder / name};
        return digest_of(
            calibrate({.codelets = {"triad"}, .budget_s = 8, .seed = seed}, {elsewhere, own, *this}));
    };
    const std::string first = digest("a.db", 1);
    EXPECT_EQ(digest("b.db", 1), first);
    EXPECT_NE(digest("c.db", 2), first);
}

TEST_F(Calibrating, TheModelGivesTheDevicesCostAndTheRunEndsEarly) {
    device().launch_us = 5;
    EXPECT_LT(calibrate({.codelets = {codelet()}}, context()).seconds, 10);
    for (const int64_t n : {3000, 777'777, 16'000'000})
        EXPECT_NEAR(predicted_us(n) / (5 + 8e-4 * n), 1, 0.01) << n;
}

TEST_F(Calibrating, RecordedCostsAreReplayedWithTheirCliff) {
    device().cost = slowed(3, [](const Work& work) { return work.bytes > 2e6; });
    const engine::Calibration recorded = calibrate({.codelets = {codelet()}}, context());
    const SeriesResults& results = recorded.series.front().results;
    device() = SimulatedDevice("cpu-all", recorded_costs(results.record.codelet, results.times));
    calibrate({.codelets = {codelet()}}, context());
    EXPECT_NEAR(predicted_us(220'000) / 176, 1, 0.02);
    EXPECT_NEAR(predicted_us(280'000) / 672, 1, 0.02);
}

TEST_F(Calibrating, AnyBudgetIsKeptAndALongerOneReachesFurther) {
    device().cost = slowed(100);
    int64_t reached = 0;
    for (const double budget_s : {0.6, 3.0, 40.0}) {
        const engine::Calibration run =
            calibrate({.codelets = {codelet()}, .budget_s = budget_s, .force = true}, context());
        EXPECT_LE(run.seconds, budget_s);
        EXPECT_GT(largest_size(run.series[0]), std::exchange(reached, largest_size(run.series[0])));
    }
    EXPECT_EQ(reached, 16'777'216);
}

TEST_F(Calibrating, WithNoTimeAtAllEveryVariantStillRunsOnce) {
    const engine::Calibration run =
        calibrate({.codelets = {codelet({"a", "b", "c"})}, .budget_s = 1e-3}, context());
    for (const auto& series : run.series) EXPECT_EQ(series.results.times.size(), 1);
}

TEST_F(Calibrating, AHangCostsItsTimeoutAndLeavesTheOthersTheirSizes) {
    device().cost =
        slowed(INFINITY, [](const Work& work) { return work.name == "hangs" && work.bytes > 1e5; });
    const engine::Calibration run =
        calibrate({.codelets = {codelet({"hangs", "sound"})}, .budget_s = 10, .timeout_s = 4}, context());
    EXPECT_EQ(failures, Words{"hangs"});
    EXPECT_EQ(run.series[0].results.failure.value().outcome, Outcome::timeout);
    EXPECT_EQ(largest_size(run.series[1]), 16'777'216);
    EXPECT_LE(run.seconds, 10);
    EXPECT_EQ(run.status(), ExitStatus::finding);
}

TEST_F(Calibrating, AHangThatOutlastsTheBudgetHidesNoFaultAtALargerSize) {
    const auto is_larger = [](const Work& work, const char* name) {
        return work.name == name && work.scalars.at("n") > 4000;
    };
    device().cost = slowed(
        INFINITY, [&](const Work& work) { return work.name == "hangs" || is_larger(work, "hangs_later"); });
    device().fault = fault_if([&](const Work& work) { return is_larger(work, "wrong_later"); },
                              Outcome::wrong_result, Phase::verify);
    const engine::Calibration run = calibrate(
        {.codelets = {codelet({"hangs", "hangs_later", "wrong_later", "sound"})}, .budget_s = 1}, context());
    EXPECT_THAT(failures, testing::UnorderedElementsAre("hangs", "hangs_later", "wrong_later"));
    EXPECT_LT(run.seconds, 20);
}

TEST_F(Calibrating, ACallThatOutlastsTheBudgetButNotItsTimeoutLosesOnlyItsSize) {
    device().cost = slowed(INFINITY, [](const Work& work) { return work.scalars.at("n") > 40000; });
    const engine::Calibration run =
        calibrate({.codelets = {codelet({"plans"})}, .budget_s = 1, .timeout_s = 3600}, context());
    EXPECT_TRUE(failures.empty());
    EXPECT_FALSE(run.models.empty());
    EXPECT_THAT(run.series.at(0).results.skipped.at(0).second.reason, HasSubstr("not finished after 15"));
    EXPECT_LT(run.seconds, 20);
}

TEST_F(Calibrating, ADeviceThatTwiceFailsToStartIsNotWaitedForAgain) {
    device().fault = fault_if([](const Work& /*any*/) { return true; }, Outcome::timeout, Phase::start);
    const engine::Calibration run =
        calibrate({.codelets = {codelet({"a", "b", "c", "d"})}, .budget_s = 600}, context());
    EXPECT_EQ(failures.size(), 4);
    EXPECT_EQ(machine.processes, 2);
}

TEST_F(Calibrating, ADeviceThatRecoversAfterFailedStartsGoesOn) {
    int starts = 0;
    device().fault = [&](const Work& work) -> std::optional<Failure> {
        if (work.name == "a" && work.bytes > 1e4) return Failure{Outcome::crash, Phase::execute};
        return work.process > 1 && ++starts <= 2 ? std::optional(Failure{Outcome::crash, Phase::start})
                                                 : std::nullopt;
    };
    calibrate({.codelets = {codelet({"a", "b", "c", "d", "e"})}, .seed = 1}, context());
    EXPECT_EQ(failures.size(), 3);
}

TEST_F(Calibrating, ACheckStandsInForASlowReferenceAndStillFindsAWrongResult) {
    device().reference_cost = slowed(1e4);
    device().fault = fault_if([](const Work& work) { return work.name == "wrong" && work.bytes > 1e8; },
                              Outcome::wrong_result, Phase::verify);
    const std::string check = "check = { source = 'scale.c', entry = 'check', tolerance = 1e-6 }";
    const engine::Calibration run = calibrate({.codelets = {codelet({"sound", "wrong"}, check)}}, context());
    const std::vector<StoredTime>& times = run.series[0].results.times;
    EXPECT_EQ(times.front().verification, Verification::full);
    EXPECT_EQ(std::ranges::max(times, {}, &StoredTime::sizes).verification, Verification::residual);
    EXPECT_EQ(failures, Words{"wrong"});
}

TEST_F(Calibrating, AModelThatHoldsIsOnlySpotCheckedAndOneThatDriftedIsRenewed) {
    const engine::Request request{.codelets = {codelet({"steady", "drifts"})}};
    calibrate(request, context());
    device().cost = slowed(1.3);  // as much as the host's cores differ for no reason
    for (const auto& series : calibrate(request, context()).series) {
        EXPECT_TRUE(series.is_current());
        EXPECT_EQ(series.results.times.size(), 2);
    }
    device().cost = slowed(1.4, is_named("drifts"));
    const engine::Calibration run = calibrate(request, context());
    EXPECT_EQ(run.series[0].record().role, SeriesRole::spot_check);
    EXPECT_EQ(run.series[1].record().role, SeriesRole::renewal);
}

TEST_F(Calibrating, OnlyALongerBudgetImprovesAModelThatStoppedShortOrMissedItsTarget) {
    device().cost = [](const Work& work) {
        return work.name == "rough" ? wavy_cost(work)
                                    : roofline(50, 10)(work) * (work.name == "slow" ? 50 : 1);
    };
    const auto run_for = [&](double budget_s) {
        return calibrate({.codelets = {codelet({"good", "rough", "slow"})},
                          .budget_s = budget_s,
                          .target_error = 1e-3,
                          .seed = 1},
                         context());
    };
    const engine::Calibration first = run_for(4);
    for (const auto& series : run_for(5).series) EXPECT_TRUE(series.is_current());
    const engine::Calibration longer = run_for(40);
    EXPECT_TRUE(longer.series[0].is_current());
    EXPECT_THAT(longer.series[1].reason.text, HasSubstr("missed its target error"));
    EXPECT_GT(longer.series[1].sweep->measured_count(), first.series[1].sweep->measured_count());
    const auto is_repeated = [&](const StoredTime& time) {
        return longer.series[1].sweep->has_measured(time.sizes);
    };
    EXPECT_LT(2 * std::ranges::count_if(first.series[1].results.times, is_repeated),
              first.series[1].results.times.size());
    EXPECT_THAT(longer.series[2].reason.text, HasSubstr("stopped short"));
    EXPECT_GT(largest_size(longer.series[2]), largest_size(first.series[2]));
    for (const auto& series : run_for(40).series) EXPECT_TRUE(series.is_current());
}

TEST_F(Calibrating, APassingDisturbanceDoesNotRenewAModel) {
    const engine::Request request{.codelets = {codelet()}};
    calibrate(request, context());
    int visits = 0;
    device().cost =
        slowed(3, [&](const Work& /*any*/) { return ++visits <= 3; });  // the first size, and two spots
    EXPECT_TRUE(calibrate(request, context()).series[0].is_current());
    EXPECT_EQ(visits, 4);
}

TEST_F(Calibrating, ADeviceThatRefusesItsSpotCheckIsIncompleteAndKeepsItsModel) {
    const engine::Request request{.codelets = {codelet()}};
    calibrate(request, context());
    device().refuses_cells = true;
    EXPECT_EQ(calibrate(request, context()).status(), ExitStatus::incomplete);
    EXPECT_GT(predicted_us(5000), 0);
}

TEST_F(Calibrating, OthersOnTheHostPutTheTimesOfAllCoresInDoubt) {
    machine.devices = {SimulatedDevice("cpu"), SimulatedDevice("cpu-all")};
    machine.host_load = 0.5;
    const engine::Calibration run = calibrate({.codelets = {codelet()}}, context());
    EXPECT_EQ(run.series[0].results.times.back().summary.doubts, 0);
    EXPECT_EQ(run.series[1].results.times.back().summary.doubts, tag_shared);
}

TEST_F(Calibrating, AStopEndsTheRunAtOnceAndKeepsWhatWasMeasured) {
    device().cost = rough_cost;
    stop_at_s = 3;
    const engine::Calibration run = calibrate({.codelets = {codelet()}}, context());
    EXPECT_TRUE(run.was_interrupted);
    EXPECT_LT(run.seconds, 3.1);
    EXPECT_EQ(sql("SELECT status FROM run"), Words{"interrupted"});
    EXPECT_EQ(sql("SELECT count(*) FROM timing"), Words{std::to_string(run.series[0].results.times.size())});
    EXPECT_GT(predicted_us(5000), 0);
}

TEST_F(Calibrating, BadInputCreatesNoDatabase) {
    EXPECT_THAT(error_of([&] { calibrate({.codelets = {codelet()}, .pins = {"m=5"}}, context()); }),
                HasSubstr("--at"));
    EXPECT_FALSE(std::filesystem::exists(database()));
}

}  // namespace

}  // namespace perfcal::test
