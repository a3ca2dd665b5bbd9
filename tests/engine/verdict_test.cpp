#include "tests/engine/simulated.h"

namespace perfcal::test {
namespace {

class Upgrading : public Simulated {
public:
    Upgrading() {
        device() = SimulatedDevice("opencl0");
        device().sample_noise = 0.01;
        device().process_noise = 0.005;
    }

    engine::Qualification baseline(double budget_s = 20) {
        return engine::qualify(
            {.codelets = {codelet({"a", "b"})}, .budget_s = budget_s, .label = "old", .seed = 1}, {},
            context());
    }

    engine::Qualification again(const engine::Request& request = {}, bool has_budget = false) {
        return engine::qualify(request, {.against = "old", .has_budget = has_budget}, context());
    }

    static Words slower_variants(const engine::Qualification& run) {
        Words names;
        for (const auto& pair : run.comparison.value().series) {
            if (std::ranges::count(pair.cells, Change::slower, &CellChange::change) != 0)
                names.push_back(pair.record().variant);
        }
        return names;
    }
};

TEST_F(Upgrading, AnUnchangedDevicePassesWithTheSamePlanSeedAndBudget) {
    const engine::Qualification before = baseline();
    const engine::Qualification after = again();
    EXPECT_EQ(before.exit_status, ExitStatus::ok);
    EXPECT_EQ(after.comparison.value().verdict, Verdict::pass);
    EXPECT_EQ(after.seed, 1);
    EXPECT_EQ(after.series[0].cells.size(), before.series[0].cells.size());
    EXPECT_LE(std::max(before.seconds, after.seconds), 20);
}

TEST_F(Upgrading, AShortRunWithSlowStartsStillGoesBeyondTheSmallestSizes) {
    device().start_s = 0.5;
    const engine::Qualification run = engine::qualify({.codelets = {"d2d"}, .budget_s = 4}, {}, context());
    EXPECT_GT(largest_size(run.series.at(0)), 1 << 20);
}

TEST_F(Upgrading, ASteadyDeviceEndsLongBeforeItsBudget) {
    EXPECT_LT(baseline(600).seconds, 30);
}

TEST_F(Upgrading, ASlowdownOfFivePercentIsNamedAndItsNeighbourIsNot) {
    baseline();
    device().cost = slowed(1.05, is_named("b"));
    const engine::Qualification run = again();
    EXPECT_EQ(run.comparison.value().verdict, Verdict::regression);
    EXPECT_EQ(slower_variants(run), Words{"b"});
}

TEST_F(Upgrading, ASpeedUpPasses) {
    baseline();
    device().cost = slowed(0.5);
    EXPECT_EQ(again().comparison.value().verdict, Verdict::pass);
}

TEST_F(Upgrading, AWrongResultAtOneRemainderIsARegressionAndIsTriedAlone) {
    baseline();
    device().fault =
        fault_if([](const Work& work) { return work.name == "a" && std::fmod(work.scalars.at("n"), 7) == 3; },
                 Outcome::wrong_result, Phase::verify);
    const engine::Qualification run = again();
    EXPECT_EQ(run.comparison.value().verdict, Verdict::regression);
    EXPECT_EQ(failures, Words{"a"});
    EXPECT_EQ(run.series[0].record().details.at(when_alone), "it fails again");
}

TEST_F(Upgrading, AFaultShrinksToItsSmallestSize) {
    device().fault = fault_if([](const Work& work) { return work.scalars.at("n") >= 54'321; }, Outcome::crash,
                              Phase::execute);
    EXPECT_EQ(baseline().exit_status, ExitStatus::finding);
    engine::Reproduction reproduction = engine::find_failure({"old"}, {}, "b", invocation);
    engine::reproduce(reproduction, 60, context());
    EXPECT_TRUE(reproduction.is_confirmed);
    EXPECT_EQ(reproduction.failed.failed_at, Sizes{54'321});
}

TEST_F(Upgrading, ABusyDeviceIsIncompleteOnEitherSide) {
    baseline();
    device().is_used_by_others = true;
    EXPECT_EQ(again().comparison.value().verdict, Verdict::incomplete);
    EXPECT_EQ(baseline().exit_status, ExitStatus::incomplete);
}

TEST_F(Upgrading, TooFewProcessesAreIncomplete) {
    baseline();
    device().start_s = 3;
    EXPECT_EQ(again({.budget_s = 4}, true).comparison.value().verdict, Verdict::incomplete);
}

TEST_F(Upgrading, ADeviceTooNoisyToShowAnythingIsIncomplete) {
    device().process_noise = 1.5;
    device().start_s = 1;
    baseline();
    EXPECT_EQ(again().comparison.value().verdict, Verdict::incomplete);
}

TEST_F(Upgrading, ADeviceThatIsGoneIsIncomplete) {
    baseline();
    device() = SimulatedDevice("cpu");
    EXPECT_EQ(again().comparison.value().verdict, Verdict::incomplete);
}

TEST_F(Upgrading, AManifestThatIsGoneIsIncompleteAtAPinToo) {
    baseline();
    std::filesystem::remove(folder / "scale.toml");
    EXPECT_EQ(again({.pins = {"n=4096"}}).comparison.value().verdict, Verdict::incomplete);
}

class Validating : public Simulated {
public:
    Validating() {
        device().sample_noise = 0.02;
        engine::calibrate({.codelets = {codelet()}, .seed = 1}, context());
    }

    engine::ValidationRun validate(double budget_s = 60) {
        return engine::validate({.budget_s = budget_s, .seed = 2}, 16, context());
    }
};

TEST_F(Validating, AModelOfAnUnchangedDeviceHolds) {
    const engine::ValidationRun run = validate();
    EXPECT_EQ(run.exit_status, ExitStatus::ok);
    EXPECT_EQ(run.tests.at(0).validation.checks.size(), 16);
}

TEST_F(Validating, ADriftIsAFindingAndTheNextCalibrationRenewsTheModel) {
    device().cost = slowed(1.2);  // too little for a spot check on the host
    const engine::ValidationRun run = validate();
    EXPECT_EQ(run.exit_status, ExitStatus::finding);
    EXPECT_EQ(run.tests.at(0).validation.drift, Drift::slower);
    EXPECT_FALSE(engine::calibrate({.codelets = {codelet()}}, context()).series[0].is_current());
}

TEST_F(Validating, NoTimeIsNoPass) {
    const engine::ValidationRun run = validate(1e-3);
    EXPECT_EQ(run.exit_status, ExitStatus::incomplete);
    EXPECT_EQ(run.tests.at(0).validation.validity, Validity::too_few_sizes);
}

}  // namespace

}  // namespace perfcal::test
