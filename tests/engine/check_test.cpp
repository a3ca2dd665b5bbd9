#include "host/installation.h"
#include "models/health/state.h"
#include "tests/engine/simulated.h"

namespace perfcal::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// What an H200 was measured to do, in GFlop/s, and at what clock.
const std::map<std::string, std::pair<double, double>> h200_gemms{
    {"dgemm_tile", {62e3, 1904}}, {"sgemm_tile", {53.2e3, 1978}}, {"gemm_tf32", {405e3, 1596}},
    {"gemm_fp16", {758e3, 1528}}, {"gemm_bf16", {790e3, 1595}},   {"gemm_fp8", {1470e3, 1487}},
    {"gemm_int8", {1572e3, 1564}}};

double h200_us(const Work& work) {
    if (h200_gemms.contains(work.name))
        return 3 + 2 * std::pow(work.scalars.at("n"), 3) / h200_gemms.at(work.name).first / 1e3;
    return 3 + work.bytes / (work.name == "triad" ? 4300 : work.name == "peer" ? 380 : 55) / 1e3;
}

Sensors sound_sensors() {
    return {.clock_mhz = 1980,
            .celsius = 50,
            .watts = 500,
            .power_cap_w = 700,
            .default_power_cap_w = 700,
            .link = {5, 16},
            .nvlinks = std::vector<NvLink>(18, {"", 26.562}),
            .uncorrected_errors = 0,
            .remapped_rows = 0};
}

class Check : public Simulated {
public:
    void SetUp() override {
        if (!std::filesystem::exists(private_folder() / "kernels/linear_algebra/cublaslt.so"))
            GTEST_SKIP() << "the products' manifests need a build with the CUDA Toolkit";
        use_cards(1);
    }

    void use_cards(int count) {
        machine.devices = identical_gpus(count);
        for (auto& card : machine.devices) {
            card.cost = h200_us;
            card.clock_share = [](const Work& work) {
                return h200_gemms.contains(work.name) ? h200_gemms.at(work.name).second / 1980 : 1;
            };
            card.info.identity.hardware["capability"] = "9.0";
            card.info.capacity.total = int64_t{140} << 30;
            card.info.rating = {.multiprocessors = 132,
                                .clock_mhz = 1980,
                                .fp32_per_fp64 = 2,
                                .memory_gb_per_s = 4814,
                                .memory_bus_bits = 6016,
                                .link = {5, 16}};
            card.sensors = [](double /*now_s*/) { return sound_sensors(); };
        }
    }

    /// Its peak is 50 GFlop/s, and its BLAS gets that share of it.
    void use_a_core(const std::function<double(const Work&)>& share) {
        machine.devices = {SimulatedDevice("cpu", [=](const Work& work) {
            if (work.name == "add_chain") return work.scalars.at("len") / 3000;
            if (work.name.find("gemm") == std::string::npos) return roofline(50, 10)(work);
            return 2 * work.scalars.at("m") * work.scalars.at("n") * work.scalars.at("k") /
                   (work.name[0] == 's' ? 100e3 : 50e3) / share(work);
        })};
        device().info.rating = {.clock_mhz = 2500, .vector_bits = 256, .shares_host_memory = true};
        device().sample_noise = 0.01;
    }

    static void slow_down(SimulatedDevice& card, double factor,
                          const std::function<bool(const Work&)>& where) {
        card.cost = [=](const Work& work) { return h200_us(work) * (where(work) ? factor : 1); };
    }

    void change_sensors(const std::function<void(Sensors&, double)>& change, size_t card = 0) {
        machine.devices.at(card).sensors = [=](double now_s) {
            Sensors sensors = sound_sensors();
            change(sensors, now_s);
            return sensors;
        };
    }

    /// The findings, as "dgemm on cuda0".
    Words check(Health expected, const engine::CheckRequest& checking = {}, double budget_s = 120) {
        run = engine::check({.budget_s = budget_s}, checking, context());
        Words findings;
        std::string reasons;
        for (const auto& each : run.checks) {
            if (each.is_finding()) findings.push_back(each.name + " on " + each.device);
            EXPECT_FALSE(each.is_finding() && (each.cause.empty() || each.next_step.empty())) << each.name;
            if (health_of(each) != Health::healthy) reasons += each.name + ": " + each.cause + "\n";
        }
        EXPECT_EQ(name_of(run.health()), name_of(expected)) << reasons;
        return findings;
    }

    const HealthCheck& named(const std::string& name) const {
        return run.checks.at(std::ranges::find(run.checks, name, &HealthCheck::name) - run.checks.begin());
    }

    engine::HealthRun run;
};

TEST_F(Check, EightSoundCardsAreHealthyWithinEitherBudget) {
    use_cards(8);
    for (const double budget_s : {120, 25}) {
        check(Health::healthy, {}, budget_s);
        EXPECT_LE(run.seconds, budget_s);
        EXPECT_EQ(std::ranges::count(run.checks, CheckStatus::ok, &HealthCheck::status), run.checks.size());
        EXPECT_EQ(std::ranges::count_if(run.checks,
                                        [](const auto& each) { return each.name.starts_with("peer_"); }),
                  56);
    }
}

TEST_F(Check, NamesEachRateThatTakesAFifthLonger) {
    for (const auto& [work, name] : Properties{{"dgemm_tile", "dgemm"},
                                               {"sgemm_tile", "sgemm"},
                                               {"gemm_tf32", "gemm_tf32"},
                                               {"gemm_fp16", "gemm_fp16"},
                                               {"gemm_bf16", "gemm_bf16"},
                                               {"gemm_fp8", "gemm_fp8"},
                                               {"gemm_int8", "gemm_int8"},
                                               {"triad", "memory"},
                                               {"h2d_pinned", "link_h2d"},
                                               {"d2h_pinned", "link_d2h"}}) {
        slow_down(device(), 1.2, is_named(work));
        EXPECT_THAT(check(Health::degraded), ElementsAre(name + " on cuda0"));
    }
    use_cards(2);
    slow_down(device(), 1.25, is_named("peer"));
    EXPECT_THAT(check(Health::degraded), ElementsAre("peer_cuda1 on cuda0"));
    check(Health::healthy, {.ignored = {"peer_cuda1"}});
}

TEST_F(Check, IgnoresTheRowOfACodeletThatWasAdded) {
    run = engine::check({.codelets = {"transpose"}, .budget_s = 120}, {.ignored = {"transpose"}}, context());
    EXPECT_TRUE(named("transpose").is_ignored);
    EXPECT_THROW(engine::check({.budget_s = 120}, {.ignored = {"transpose"}}, context()), Error);
}

TEST_F(Check, ARateThatIsSlowOnlyForAWhileIsNoFinding) {
    slow_down(device(), 1.3, [](const Work& work) { return work.now_s < 15; });
    check(Health::healthy);
}

TEST_F(Check, NamesOneSlowCardOfEightOfAnUnknownArchitecture) {
    use_cards(8);
    for (auto& card : machine.devices) card.info.identity.hardware["capability"] = "25.0";
    slow_down(machine.devices[5], 1.2, is_named("gemm_bf16"));
    EXPECT_THAT(check(Health::degraded), ElementsAre("gemm_bf16 on cuda5"));
}

TEST_F(Check, AnUnknownArchitectureAndAMissingPrecisionAreUnknownAndHealthy) {
    device().info.identity.hardware["capability"] = "25.0";
    check(Health::healthy);
    EXPECT_EQ(named("dgemm").status, CheckStatus::unknown);
    EXPECT_FALSE(named("dgemm").expected);
    EXPECT_TRUE(named("dgemm").measured);

    device().info.identity.hardware["capability"] = "8.0";
    check(Health::healthy);
    EXPECT_THAT(named("gemm_fp8").cause, HasSubstr("unsupported: it needs compute capability 8.9"));
}

TEST_F(Check, ACardThatLacksAPrecisionLeavesADefaultCalibrationComplete) {
    device().info.identity.hardware["capability"] = "8.0";
    const auto all = engine::calibrate({.budget_s = 10}, context());
    EXPECT_EQ(all.status(), ExitStatus::ok);
    EXPECT_EQ(engine::qualify({.budget_s = 30, .label = "old"}, {}, context()).exit_status, ExitStatus::ok);
    EXPECT_NE(engine::qualify({.label = "new"}, {.against = "old"}, context()).comparison.value().verdict,
              Verdict::incomplete);
    const auto asked = engine::calibrate({.codelets = {"gemm_fp8"}}, context());
    EXPECT_EQ(asked.status(), ExitStatus::incomplete);
    EXPECT_EQ(asked.series.front().results.failure.value().outcome, Outcome::unsupported);
}

TEST_F(Check, AVirtualMachinesLinkIsLowOnlyIfNoPlacementExplainsIt) {
    device().info.rating.is_path_hidden = true;
    slow_down(device(), 55.0 / 33, is_named("d2h_pinned"));
    check(Health::healthy);
    EXPECT_EQ(named("link_d2h").status, CheckStatus::unknown);
    slow_down(device(), 4, is_named("d2h_pinned"));
    EXPECT_THAT(check(Health::degraded), ElementsAre("link_d2h on cuda0"));
}

TEST_F(Check, NamesWhatTheSensorsShow) {
    const auto found = [&](Health health, const std::function<void(Sensors&)>& change) {
        change_sensors([=](Sensors& sensors, double /*now_s*/) { change(sensors); });
        return check(health);
    };
    EXPECT_THAT(found(Health::degraded, [](Sensors& s) { s.link.width = 8; }),
                ElementsAre("link_width on cuda0"));
    EXPECT_THAT(found(Health::degraded, [](Sensors& s) { s.link.generation = 3; }),
                ElementsAre("link_generation on cuda0"));
    EXPECT_THAT(found(Health::faulty, [](Sensors& s) { s.uncorrected_errors = 1; }),
                ElementsAre("memory_errors on cuda0"));
    EXPECT_THAT(found(Health::faulty, [](Sensors& s) { s.has_remapping_failed = true; }),
                ElementsAre("remapped_rows on cuda0"));
    EXPECT_THAT(found(Health::degraded, [](Sensors& s) { s.power_cap_w = 500; }),
                ElementsAre("power_cap on cuda0"));
    EXPECT_THAT(check(Health::healthy, {.ignored = {"power_cap"}}), IsEmpty());
    EXPECT_EQ(named("power_cap").status, CheckStatus::low);
    EXPECT_THAT(found(Health::healthy, [](Sensors& s) { s = {}; }), IsEmpty());
    EXPECT_EQ(named("link_width").status, CheckStatus::unknown);

    use_cards(2);
    EXPECT_THAT(found(Health::degraded, [](Sensors& s) { s.nvlinks.pop_back(); }),
                ElementsAre("nvlinks on cuda0"));
}

TEST_F(Check, AClockThatIsLockedLowIsNamedOnceAndNotForEveryProduct) {
    change_sensors([](Sensors& sensors, double /*now_s*/) { sensors.clock_mhz = 1980 / 1.25; });
    slow_down(device(), 1.25, [](const Work& work) { return work.name.find("gemm") != std::string::npos; });
    EXPECT_THAT(check(Health::degraded), UnorderedElementsAre("clock on cuda0", "load_clock on cuda0"));
}

TEST_F(Check, TellsASagFromThePowerCap) {
    const auto sag = [&](double after_s, bool Sensors::*reason) {
        const double start_s = machine.now_s() + after_s;
        slow_down(device(), 1.4, [=](const Work& work) { return work.now_s > start_s; });
        change_sensors([=](Sensors& sensors, double now_s) {
            if (now_s <= start_s) return;
            sensors.clock_mhz /= 1.4;
            sensors.watts = 690;
            sensors.*reason = true;
        });
    };
    sag(20, &Sensors::is_hot);
    EXPECT_THAT(check(Health::degraded), ElementsAre("load on cuda0", "load_clock on cuda0"));
    EXPECT_THAT(named("load").cause, HasSubstr("overheats"));
    sag(4, &Sensors::is_at_power_cap);
    check(Health::healthy);
    // The cap takes hold within a second, and does not explain a later fall.
    sag(20, &Sensors::is_at_power_cap);
    check(Health::degraded);

    sag(300, &Sensors::is_braked);
    check(Health::healthy);
    sag(300, &Sensors::is_braked);
    check(Health::degraded, {.burn_s = 900});
    EXPECT_THAT(named("load").cause, HasSubstr("power supply"));
    EXPECT_GE(run.seconds, 900);
}

TEST_F(Check, AWrongResultIsAFaultWhereverItShows) {
    device().fault = fault_if(is_named("memory_test"), Outcome::wrong_result, Phase::verify);
    EXPECT_THAT(check(Health::faulty), ElementsAre("memory_pattern on cuda0"));
    device().fault = fault_if(is_named("duplex"), Outcome::wrong_result, Phase::verify);
    EXPECT_THAT(check(Health::faulty), ElementsAre("copies on cuda0"));
    device().fault =
        fault_if([start_s = machine.now_s()](const Work& work) { return work.now_s > start_s + 20; },
                 Outcome::wrong_result, Phase::verify);
    EXPECT_THAT(check(Health::faulty), testing::Contains("load on cuda0"));
    device().fault = fault_if(is_named("triad"), Outcome::compile_error, Phase::compile);
    check(Health::incomplete);
}

TEST_F(Check, ABusyMachineIsIncompleteWhateverItsRates) {
    device().is_used_by_others = true;
    slow_down(device(), 2, [](const Work& /*work*/) { return true; });
    check(Health::incomplete);
    EXPECT_TRUE(named("memory_pattern").was_prevented) << "it must not take a busy card's memory";

    use_a_core([](const Work& /*work*/) { return 0.4; });
    machine.host_load = 0.5;
    check(Health::incomplete);
}

TEST(CheckedLoad, IsNotHeldAgainstADisturbedStart) {
    for (const bool is_at_cap : {false, true}) {
        std::vector<LoadReading> readings;
        for (int second = 0; second < 9; ++second) {
            const double rate = second < 6 ? 40 : 90;
            readings.push_back(
                {{.at_s = 1.0 * second, .rate = rate, .usual_rate = rate, .is_disturbed = second < 6},
                 {.is_at_power_cap = is_at_cap}});
        }
        const HealthCheck load = judge_load({}, readings, 6, is_at_cap ? 100 : 0).at(0);
        EXPECT_TRUE(load.was_prevented);
        EXPECT_FALSE(load.expected);
    }
}

TEST_F(Check, TooShortABudgetOrAnInterruptionIsNeverHealthy) {
    check(Health::incomplete, {}, 0.5);
    stop_at_s = machine.now_s() + 10;
    check(Health::incomplete);
    EXPECT_EQ(named("dgemm").status, CheckStatus::ok);
}

TEST_F(Check, HoldsTheHostsBlasAgainstItsOwnPeak) {
    use_a_core([](const Work& /*work*/) { return 0.88; });
    check(Health::healthy);
    EXPECT_NEAR(named("clock").measured.value(), 3000, 150);
    use_a_core([](const Work& work) { return work.name[0] == 'd' ? 0.88 / 1.2 : 0.88; });
    EXPECT_THAT(check(Health::degraded), ElementsAre("dgemm on cpu"));

    use_a_core([](const Work& work) { return 0.62 + 0.12 * std::sin(work.now_s); });
    check(Health::incomplete);
    EXPECT_THAT(named("dgemm").cause, HasSubstr("unsteady"));

    use_a_core([](const Work& /*work*/) { return 0.88; });
    device().info.rating.clock_mhz = 4000;
    EXPECT_THAT(check(Health::degraded), ElementsAre("clock on cpu"));
}

TEST_F(Check, ACalibrationMarksOnlyAGrossShortfall) {
    for (const auto& [share, status] : {std::pair{0.7, CheckStatus::ok}, {0.2, CheckStatus::low}}) {
        use_a_core([own = share](const Work& /*work*/) { return own; });
        const auto rates =
            engine::calibrate({.codelets = {"dgemm"}, .budget_s = 10, .force = true}, context()).rates;
        ASSERT_EQ(rates.size(), 1);
        EXPECT_EQ(rates[0].status, status);
        EXPECT_NEAR(rates[0].share().value(), share / 0.9, 0.05);
    }
}

TEST_F(Check, ACalibrationExpectsNoRateFromADisturbedPeak) {
    use_a_core([](const Work& /*work*/) { return 0.88; });
    machine.host_load = 1;
    EXPECT_THAT(engine::calibrate({.codelets = {"dgemm"}, .budget_s = 10}, context()).rates, IsEmpty());
}

}  // namespace
}  // namespace perfcal::test
