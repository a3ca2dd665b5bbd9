#include "core/statistics.h"
#include "engine/sizes/size_grid.h"
#include "tests/engine/simulated.h"

namespace perfcal::test {
namespace {

using engine::calibrate;

class ChoosingSizes : public Simulated {
public:
    static std::vector<Point> points_of(const engine::Series& series) { return series.sweep->points().all; }

    static Words many_variants(size_t count) {
        Words names;
        while (names.size() < count) names.push_back(fmt::format("v{}", names.size()));
        return names;
    }
};

TEST_F(ChoosingSizes, ASmoothCostGetsFewSizesOfEveryKindAndEndsEarly) {
    const engine::Calibration run = calibrate({.codelets = {codelet()}}, context());
    const auto points = points_of(run.series[0]);
    EXPECT_EQ(points.front().sizes[0], 1024);
    EXPECT_EQ(points.back().sizes[0], 1 << 24);
    EXPECT_LT(points.size(), 45);
    EXPECT_GE(std::ranges::count_if(points, [](const Point& each) { return each.sizes[0] % 2 == 1; }), 5);
    EXPECT_GE(std::ranges::count_if(points, [](const Point& each) { return each.sizes[0] % 128 == 0; }), 8);
    EXPECT_GE(std::ranges::count(points, 2, &Point::visits), 3);
    EXPECT_LT(run.seconds, 5);
}

TEST_F(ChoosingSizes, ATighterTargetGetsMoreSizes) {
    device().cost = wavy_cost;
    const auto sizes_for = [&](double target_error) {
        return calibrate({.codelets = {codelet()}, .target_error = target_error, .force = true}, context())
            .series[0]
            .sweep->measured_count();
    };
    EXPECT_LT(sizes_for(0.3), 45);
    EXPECT_GT(sizes_for(0.01), 200);
}

TEST_F(ChoosingSizes, NoiseAloneDoesNotTakeTheWholeBudget) {
    device().sample_noise = 0.15;
    // The noise is itself estimated from few repeats, so one run may go on for long.
    std::vector<double> counts;
    for (int64_t to = 16'000'000; to < 16'000'005; ++to) {
        const std::string path = codelet();
        write("scale.toml", replaced(read_file(path), "16777216", std::to_string(to)));
        const engine::Calibration run =
            calibrate({.codelets = {path}, .budget_s = 600, .seed = 1}, context());
        counts.push_back(static_cast<double>(run.series[0].sweep->measured_count()));
        EXPECT_NEAR(predicted_us(100'000) / 80, 1, 0.05);
    }
    EXPECT_LT(median(counts), 500) << testing::PrintToString(counts);
}

TEST_F(ChoosingSizes, ItHomesInOnACliffWhereverItIs) {
    for (const double cliff : {5'000.0, 300'000.0, 3'333'333.0, 12'000'000.0}) {
        device().cost = slowed(3, [=](const Work& work) { return work.scalars.at("n") > cliff; });
        const auto points = points_of(
            calibrate({.codelets = {codelet()}, .budget_s = 15, .force = true}, context()).series[0]);
        const auto above =
            std::ranges::upper_bound(points, cliff, {}, [](const Point& each) { return volume(each.sizes); });
        EXPECT_LT(volume(above->sizes) / volume(std::prev(above)->sizes), 1.05) << cliff;
    }
}

TEST_F(ChoosingSizes, ADisturbedSizeIsVisitedAgain) {
    int visits = 0;
    double disturbed_n = 0;
    device().cost = slowed(1.8, [&](const Work& work) {
        disturbed_n = ++visits == 20 ? work.scalars.at("n") : disturbed_n;
        return visits == 20;
    });
    calibrate({.codelets = {codelet()}, .seed = 1}, context());
    EXPECT_NEAR(predicted_us(static_cast<int64_t>(disturbed_n)) / (8e-4 * disturbed_n), 1, 0.02);
}

TEST_F(ChoosingSizes, PinsComeBeforeTheRestOfTheBudget) {
    device().cost = wavy_cost;
    const engine::Calibration run = calibrate(
        {.codelets = {codelet({"a", "b"})}, .budget_s = 1.3, .pins = {"n=960000,14400000"}}, context());
    for (const auto& series : run.series) {
        EXPECT_TRUE(series.results.has_passed_at({960'000}));
        EXPECT_TRUE(series.results.has_passed_at({14'400'000}));
    }
}

TEST_F(ChoosingSizes, APinIsNotTimedWhileTheLargestSizeStillHoldsTheClocksDown) {
    int slow_visits = 0;
    device().cost = [&](const Work& work) {
        const double factor = slow_visits > 0 ? 1.25 : 1;
        slow_visits = work.scalars.at("n") == 1 << 24 ? 30 : slow_visits - 1;
        return factor * wavy_cost(work);
    };
    calibrate({.codelets = {codelet()}, .pins = {"n=960000"}, .seed = 1}, context());
    EXPECT_NEAR(predicted_us(960'000) / wavy_cost({.bytes = 8 * 960'000}), 1, 0.01);
}

TEST_F(ChoosingSizes, AShortBudgetLowersEveryRangeAndDropsNone) {
    machine.host_compile_s = 0;
    const engine::Calibration run =
        calibrate({.codelets = {codelet(many_variants(20))}, .budget_s = 1.5}, context());
    EXPECT_THAT(run.seconds, AllOf(testing::Gt(1), testing::Le(1.5)));
    for (const auto& series : run.series)
        EXPECT_THAT(largest_size(series), AllOf(testing::Ge(1 << 18), testing::Lt(1 << 24)));
}

TEST_F(ChoosingSizes, ItStaysClearOfTheTimeoutWhenCostGrowsFasterThanDeclared) {
    device().cost = [](const Work& work) { return 1e-5 * std::pow(work.scalars.at("n"), 2); };
    const engine::Calibration run =
        calibrate({.codelets = {codelet()}, .budget_s = 1000, .timeout_s = 1}, context());
    EXPECT_TRUE(failures.empty());
    EXPECT_GT(largest_size(run.series[0]), 50'000);
}

TEST_F(ChoosingSizes, ARequirementThatRefusesMostSizesStoresFewSkips) {
    device().cost = wavy_cost;
    const engine::Calibration run =
        calibrate({.codelets = {codelet({"a"}, "", "require = ['n % 64 == 0']")}}, context());
    EXPECT_GT(run.series[0].sweep->measured_count(), 50);
    EXPECT_LT(run.series[0].results.skipped.size(), 5);
}

TEST_F(ChoosingSizes, ASlowReferenceDoesNotStarveTheModelAndStillRunsAtEveryScale) {
    device().cost = wavy_cost;
    const auto run_with = [&](double factor) {
        device().reference_cost = slowed(factor);
        return calibrate(
            {.codelets = {codelet()}, .budget_s = 6, .target_error = 1e-3, .seed = 1, .force = true},
            context());
    };
    const size_t usual_count = run_with(1).series[0].sweep->measured_count();
    for (const Point& point : points_of(run_with(30).series[0]))
        EXPECT_EQ(point.verification, Verification::full) << point.sizes[0];
    const engine::Calibration run = run_with(200);
    EXPECT_GT(run.series[0].sweep->measured_count(), usual_count / 4);
    std::set<int> checked_scales;
    for (const auto& time : run.series[0].results.times) {
        if (time.verification == Verification::full)
            checked_scales.insert(std::ilogb(volume(time.sizes)) / 2);
    }
    EXPECT_THAT(checked_scales, testing::IsSupersetOf({5, 6, 7, 8, 9, 10, 11}));
}

TEST_F(ChoosingSizes, WithTimeToSpareEverySizeGetsASlowReference) {
    device().reference_cost = slowed(100);
    for (const Point& point : points_of(calibrate({.codelets = {codelet()}}, context()).series[0]))
        EXPECT_EQ(point.verification, Verification::full) << point.sizes[0];
}

TEST_F(ChoosingSizes, TheTimeGoesToTheSeriesAndTheDeviceWithTheError) {
    const auto rough_one = [](const Work& work) {
        return work.name == "rough" ? wavy_cost(work) : roofline(50, 10)(work);
    };
    machine.devices = {SimulatedDevice("cpu"), SimulatedDevice("opencl0", rough_one),
                       SimulatedDevice("opencl1")};
    machine.cores = 1;
    const engine::Calibration run = calibrate(
        {.codelets = {codelet({"smooth", "rough"})}, .budget_s = 15, .target_error = 2e-3, .seed = 1},
        context());
    for (const auto& series : run.series) {
        const bool is_rough = series_label(series.record()) == "scale/rough on opencl0";
        EXPECT_EQ(series.sweep->measured_count() > 100, is_rough) << series_label(series.record());
    }
    EXPECT_GT(machine.busy_s.at("opencl0"), 3 * machine.busy_s.at("cpu"));
}

TEST_F(ChoosingSizes, AHopelessSeriesTakesLittleFromAUsefulOne) {
    // So rough that the useful one has a use for all the time.
    const auto rough = [](const Work& work) {
        return roofline(50, 10)(work) * (1.3 + 0.3 * std::sin(work.bytes));
    };
    const auto hopeless = [&](const Work& work) { return work.name == "plain" ? 200 * rough(work) : 1; };
    machine.devices = {SimulatedDevice("cpu", rough), SimulatedDevice("opencl0", hopeless, true)};
    calibrate({.codelets = {codelet()}, .budget_s = 4, .seed = 1}, context());
    EXPECT_GT(machine.busy_s.at("cpu"), 4 * machine.busy_s.at("opencl0"));
}

TEST(Scattered, EveryStretchCoversTheRangeWithAlignedSizesToo) {
    const std::vector<SizeRange> ranges{{"n", 1 << 10, 1 << 20}};
    for (const int skipped : {0, 1000, 77'777}) {
        std::set<int> octaves;
        std::set<int> aligned_octaves;
        for (const Sizes& sizes : engine::scattered(ranges, 100, skipped)) {
            octaves.insert(std::ilogb(volume(sizes) - 1));
            if (sizes[0] % 128 == 0) aligned_octaves.insert(std::ilogb(volume(sizes)));
        }
        EXPECT_GE(octaves.size(), 10);
        EXPECT_GE(aligned_octaves.size(), 10);
    }
}

}  // namespace
}  // namespace perfcal::test
