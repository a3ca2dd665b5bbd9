#include "tests/engine/simulated.h"

namespace perfcal::test {
namespace {

class Twins : public Simulated {
public:
    Twins() {
        machine.devices.clear();
        for (int i = 0; i < 4; ++i) {
            SimulatedDevice& card = machine.devices.emplace_back(fmt::format("opencl{}", i), wavy_cost);
            card.info.identity.name = "card";
            card.info.identity.hardware = {{"model", "card"}, {"uuid", card.info.identity.id}};
            card.start_s = 1;
        }
    }

    engine::Calibration calibrate() {
        return engine::calibrate({.codelets = {codelet()}, .budget_s = 10, .target_error = 0.005, .seed = 1},
                                 context());
    }

    /// Of the served model, against the card's true cost; as libperfcal reads it, and from all the cells.
    double mean_error(size_t card) {
        Database stored = Database::open_for_reading(database());
        const Snapshot whole(stored, {});
        const Snapshot outline(stored.read_outlines(Cache::warm, {}), stored, {});
        const SimulatedDevice& own = machine.devices.at(card);
        double sum = 0;
        for (int step = 0; step < 100; ++step) {
            const Sizes sizes{static_cast<int64_t>(2000 * std::pow(1.08, step))};
            const double time_us =
                whole.find("scale", own.info.identity.id)->predict(sizes).value().estimate.time_us;
            EXPECT_EQ(outline.find("scale", own.info.identity.id)->predict(sizes).value().estimate.time_us,
                      time_us);
            sum += std::abs(time_us / own.cost({.bytes = 8 * volume(sizes)}) - 1);
        }
        return sum / 100;
    }

    static const engine::Series& on(const engine::Calibration& run, const std::string& device) {
        return *std::ranges::find(run.series, "scale/plain on " + device,
                                  [](const auto& each) { return series_label(each.record()); });
    }
};

TEST_F(Twins, ShareOneModelAndEachIsStillVerifiedAtALargeSize) {
    const engine::Calibration run = calibrate();
    EXPECT_LE(run.seconds, 10);
    EXPECT_LT(mean_error(0), 0.01);
    for (size_t card = 1; card < 4; ++card) {
        const engine::Series& twin = on(run, fmt::format("opencl{}", card));
        EXPECT_EQ(value_of(twin.record().details, same_as), "opencl0");
        EXPECT_LT(twin.results.times.size(), 20);
        EXPECT_GE(largest_size(twin), 1 << 20);
        EXPECT_TRUE(twin.results.has_passed_at({largest_size(twin)}));
        EXPECT_EQ(mean_error(card), mean_error(0));
    }
    for (const auto& series : calibrate().series) EXPECT_TRUE(series.is_current() || series.implied_up_to);
}

TEST_F(Twins, EightShareEveryProductAfterADefaultCalibration) {
    machine.devices = identical_gpus(8);
    machine.devices.insert(machine.devices.begin(), five_devices()[0]);
    const engine::Calibration run = engine::calibrate({.seed = 1}, context());
    for (const auto& series : run.series) {
        const SeriesRecord& record = series.record();
        if (series.device->ordinal == 0 || !record.codelet.name.ends_with("gemm")) continue;
        EXPECT_TRUE(record.details.contains(same_as)) << series_label(record);
    }
}

TEST_F(Twins, StartAtTheSameTime) {
    EXPECT_LT(engine::calibrate({.codelets = {codelet()}, .budget_s = 1e-3}, context()).seconds, 2.5);
}

TEST_F(Twins, OneThatIsSlowerGetsAModelOfItsOwn) {
    machine.devices[2].cost = [](const Work& work) { return 1.1 * wavy_cost(work); };
    const engine::Calibration run = calibrate();
    EXPECT_FALSE(on(run, "opencl2").record().details.contains(same_as));
    EXPECT_LT(mean_error(2), 0.03);
    EXPECT_EQ(mean_error(3), mean_error(0));
}

TEST_F(Twins, OneWhoseLaunchesAreSlowerGetsAModelOfItsOwn) {
    for (auto& card : machine.devices) card.launch_us = 5;
    machine.devices[2].launch_us = 10;
    const engine::Calibration run = calibrate();
    EXPECT_TRUE(on(run, "opencl1").record().details.contains(same_as));
    EXPECT_FALSE(on(run, "opencl2").record().details.contains(same_as));
    EXPECT_GT(on(run, "opencl2").sweep->measured_count(), 50);
}

TEST_F(Twins, OneThatHasSlowedAtLargeSizesStopsSharing) {
    calibrate();
    machine.devices[1].cost = [](const Work& work) { return (work.bytes > 6e7 ? 2 : 1) * wavy_cost(work); };
    const engine::Calibration run = engine::calibrate(
        {.codelets = {codelet()}, .budget_s = 20, .target_error = 0.004, .seed = 2}, context());
    EXPECT_EQ(on(run, "opencl1").reason.text, "--target-error is tighter");
    EXPECT_FALSE(on(run, "opencl1").record().details.contains(same_as));
    Database stored = Database::open_for_reading(database());
    const double time_us =
        Snapshot(stored, {}).find("scale", "opencl1")->predict(Sizes{1 << 24}).value().estimate.time_us;
    EXPECT_NEAR(time_us / machine.devices[1].cost({.bytes = 8 << 24}), 1, 0.05);
}

TEST_F(Twins, OneThatIsWrongAtLargerSizesIsNamedAndNotServed) {
    machine.devices[1].fault =
        fault_if([](const Work& work) { return work.name == "plain" && work.bytes > 1e6; },
                 Outcome::wrong_result, Phase::verify);
    EXPECT_TRUE(on(calibrate(), "opencl1").results.has_fault());
    Database stored = Database::open_for_reading(database());
    EXPECT_EQ(Snapshot(stored, {}).find("scale", "opencl1"), nullptr);
}

TEST_F(Twins, NoneIsServedByALeadThatFails) {
    machine.devices[0].fault =
        fault_if([](const Work& work) { return work.name == "plain" && work.bytes > 1e8; },
                 Outcome::wrong_result, Phase::verify);
    const engine::Calibration run = calibrate();
    EXPECT_TRUE(on(run, "opencl0").results.has_fault());
    for (size_t card = 1; card < 4; ++card) {
        EXPECT_FALSE(on(run, fmt::format("opencl{}", card)).record().details.contains(same_as));
        EXPECT_LT(mean_error(card), 0.06);
    }
}

TEST_F(Twins, CardsOfAnotherKindShareNothing) {
    machine.devices[1].info.identity.hardware["cores"] = "7";
    EXPECT_EQ(on(calibrate(), "opencl1").lead, nullptr);
}

}  // namespace
}  // namespace perfcal::test
