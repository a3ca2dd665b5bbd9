#include "models/comparison/comparison.h"

#include <gmock/gmock.h>

#include <random>

#include "core/transfer.h"
#include "models/comparison/devices.h"
#include "models/comparison/fleets.h"
#include "tests/support/records.h"

namespace perfcal::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

DeviceIdentity gpu(const std::string& id, const std::string& uuid, const std::string& pci,
                   const std::string& name = "H100") {
    return {id, "cuda", name, "580", "pci:" + pci, {{"model", name}, {"uuid", uuid}, {"pci", pci}}};
}

DeviceIdentity pocl(const std::string& id, const std::string& name) {
    return {id, "opencl", name, "PoCL", "host", {{"model", name}, {"cores", "2"}}};
}

DeviceIdentity one_core() {
    return {"cpu", "cpu", "Xeon", "Linux", "host", {{"model", "Xeon"}, {"cores", "1"}}};
}

struct Visit {
    double time_us = 0;
    MachineState around;
};

/// One series, with the sizes 1 to `cells`.
RunSet run_of(const DeviceIdentity& device, int cells, int processes,
              const std::function<Visit(int cell, int process)>& visit) {
    SeriesResults series{.record = {.codelet = streaming_codelet(), .device = device}};
    for (int process = 0; process < processes; ++process) {
        for (int cell = 1; cell <= cells; ++cell) {
            const auto [time_us, around] = visit(cell, process);
            series.times.push_back(
                {.sizes = {cell}, .summary = {time_us}, .process = process, .machine_state = around});
        }
    }
    return {"a run", {{.status = RunStatus::complete}}, {series}};
}

std::vector<int64_t> slower_cells(const RunSet& before, const RunSet& after) {
    std::vector<int64_t> cells;
    const RunComparison comparison = compare_runs(before, after);
    for (const auto& cell : comparison.series.at(0).cells) {
        if (cell.change == Change::slower) cells.push_back(cell.sizes[0]);
    }
    return cells;
}

class Comparing : public testing::Test {
public:
    double noise(double deviation) { return std::lognormal_distribution<double>(0, deviation)(random_); }
    bool chance(double share) { return std::bernoulli_distribution(share)(random_); }

    /// Each process has luck of its own, in all its cells. Cell 7 is scaled by `factor`, and all by
    /// `overall`.
    RunSet on_gpu(double factor, double overall = 1, double shared = 0.02, double own = 0.006) {
        double luck = 1;
        return run_of(gpu("cuda0", "a", "1"), 40, 8, [&](int cell, int /*process*/) {
            if (cell == 1) luck = noise(shared);
            return Visit{5 * overall * luck * noise(own) * (cell == 7 ? factor : 1)};
        });
    }

    /// A neighbour is on the core for `crowded` of the time. It costs the kernel 80%, and the control loops
    /// 40%.
    RunSet on_host(double factor, double crowded, float load = 0) {
        return run_of(pocl("opencl0", "cpu"), 1, 40, [&](int /*cell*/, int /*process*/) {
            const bool is_crowded = chance(crowded);
            const auto control_loop = [&] {
                return static_cast<float>((is_crowded ? 14 : 10) * noise(0.01));
            };
            return Visit{factor * (is_crowded ? 180 : 100) * noise(0.01),
                         {0, control_loop(), control_loop(), load}};
        });
    }

    /// The second cell's processes take `times_us` in turn, beside a first cell that is steady and
    /// undisturbed.
    RunSet beside_steady(const DeviceIdentity& device, const std::vector<double>& times_us, float load = 0,
                         float control_loop = 10) {
        return run_of(device, 2, 12, [&](int cell, int process) {
            if (cell == 1) return Visit{100 * noise(0.003), {0, 10, 10, 0}};
            return Visit{times_us[process % times_us.size()] * noise(0.003),
                         {0, control_loop, control_loop, load}};
        });
    }

    /// Pinned uploads on the device's clock: 1 MiB take `times_us` in turn, and 1 GiB take `bulk_us`.
    RunSet uploads(const std::vector<double>& times_us, const std::vector<double>& bulk_us = {20'000}) {
        RunSet set = run_of(gpu("cuda0", "a", "1"), 2, 12, [&](int cell, int process) {
            const auto& own = cell == 1 ? times_us : bulk_us;
            return Visit{own[process % own.size()] * noise(0.003), {0, 10, 10, 0}};
        });
        set.series[0].record.codelet = transfer_info(TransferKind::h2d_pinned);
        for (auto& time : set.series[0].times) {
            time.sizes = {time.sizes[0] == 1 ? 1 << 20 : 1 << 30};
            time.clock = Clock::device;
        }
        return set;
    }

private:
    std::mt19937 random_{1};
};

TEST_F(Comparing, FalseAlarmsAreRareOverTheWholeComparisonHoweverNoisy) {
    int alarms = 0;
    for (int i = 0; i < 200; ++i) {
        alarms += slower_cells(on_gpu(1), on_gpu(1)).empty() ? 0 : 1;
        alarms += slower_cells(on_gpu(1, 1, 0.02, 0.2), on_gpu(1, 1, 0.02, 0.2)).empty() ? 0 : 1;
    }
    EXPECT_LE(alarms, 5);
}

TEST_F(Comparing, TheOtherCellsRevealASlowdownThatEachProcesssLuckWouldHide) {
    int caught = 0;
    for (int i = 0; i < 50; ++i)
        caught += slower_cells(on_gpu(1), on_gpu(1.05)) == std::vector<int64_t>{7} ? 1 : 0;
    EXPECT_GE(caught, 46);
}

TEST_F(Comparing, TheOtherCellsNeitherHideACommonSlowdownNorAccuseOneThatMissedASpeedUp) {
    EXPECT_EQ(slower_cells(on_gpu(1), on_gpu(1, 1.2)).size(), 40);
    EXPECT_THAT(slower_cells(on_gpu(1, 1, 0.004), on_gpu(1.25, 0.8, 0.004)), ElementsAre());
}

TEST_F(Comparing, OneWildProcessNeitherRaisesNorHidesAnAlarm) {
    const auto with_wild = [&](double factor) {
        return run_of(gpu("cuda0", "a", "1"), 1, 10, [&](int /*cell*/, int process) {
            return Visit{process == 3 ? 400 : factor * noise(0.005)};
        });
    };
    const RunSet before = run_of(gpu("cuda0", "a", "1"), 1, 10,
                                 [&](int /*cell*/, int /*process*/) { return Visit{noise(0.005)}; });
    EXPECT_EQ(compare_runs(before, with_wild(1)).verdict, Verdict::pass);
    EXPECT_EQ(compare_runs(before, with_wild(1.1)).verdict, Verdict::regression);
}

TEST_F(Comparing, ANeighbourOnTheCoreIsNoRegressionAndHidesNone) {
    EXPECT_EQ(compare_runs(on_host(1, 0.2), on_host(1, 0.8)).verdict, Verdict::pass);
    EXPECT_EQ(compare_runs(on_host(1, 0.8), on_host(1.3, 0.2)).verdict, Verdict::regression);
    EXPECT_EQ(compare_runs(on_host(1, 0), on_host(1, 1)).verdict, Verdict::incomplete);
}

TEST_F(Comparing, AFewProcessesOnAHostOfEverChangingSpeedStillShowASlowdown) {
    const auto restless = [&](double factor, double slowness) {
        return run_of(one_core(), 1, 9, [&](int /*cell*/, int /*process*/) {
            const double state = slowness * noise(0.25);
            const auto control_loop = [&] { return static_cast<float>(10 * state * noise(0.02)); };
            return Visit{100 * factor * state * noise(0.02), {0, control_loop(), control_loop(), 0}};
        });
    };
    size_t caught = 0;
    size_t alarms = 0;
    for (int i = 0; i < 100; ++i) {
        caught += slower_cells(restless(1, 1), restless(1.5, 1)).size();
        alarms += slower_cells(restless(1, 1), restless(1, 1.5)).size();
        alarms += slower_cells(restless(1, 1.5), restless(1, 1)).size();
    }
    EXPECT_GE(caught, 90);
    EXPECT_EQ(alarms, 0);
}

TEST_F(Comparing, CodeThatOftenRunsAlmostAsFastAsBeforeIsNotMuchSlower) {
    const auto verdict = [&](const std::vector<double>& times_us) {
        return compare_runs(beside_steady(one_core(), {70}), beside_steady(one_core(), times_us)).verdict;
    };
    EXPECT_EQ(verdict({78, 125, 150}), Verdict::pass);
    EXPECT_NE(verdict({95, 125, 150}), Verdict::pass);
}

TEST_F(Comparing, ARunAgainstItselfIsNoSteadierThanItWas) {
    RunSet run = on_host(1, 0);
    for (auto& time : run.series[0].times) time.summary.median_us *= noise(0.2);
    EXPECT_GT(compare_runs(run, run).series[0].cells.at(0).detectable, must_see);
}

TEST_F(Comparing, CoresThatANewKernelSlowsSteadilyAreARegression) {
    RunSet before = on_host(1, 0);
    RunSet after = on_host(1, 1);
    before.runs[0].record.system = {{"os_kernel", "Linux 6.1"}, {"display_driver", "nvidia 550"}};
    after.runs[0].record.system = {{"os_kernel", "Linux 6.8"}, {"display_driver", "nvidia 580"}};
    const RunComparison comparison = compare_runs(before, after);
    EXPECT_EQ(comparison.verdict, Verdict::regression);
    EXPECT_THAT(comparison.stack, ElementsAre(testing::Field(&Difference::what, "display_driver"),
                                              testing::Field(&Difference::after, "Linux 6.8")));
}

TEST_F(Comparing, ABusyDeviceIsBusyAndNotSlower) {
    const RunSet idle = on_host(1, 0);
    const RunSet busy = on_host(2, 0, 0.5);
    EXPECT_EQ(compare_runs(idle, busy).series[0].cells.at(0).obstacle, InconclusiveReason::busy);
    EXPECT_EQ(compare_runs(on_host(1, 0, 0.5), busy).verdict, Verdict::regression);

    const RunSet before = on_gpu(1);
    RunSet after = on_gpu(1, 2);
    for (auto& time : after.series[0].times) time.machine_state.load = 1;
    const RunComparison comparison = compare_runs(before, after);
    EXPECT_EQ(comparison.verdict, Verdict::incomplete);
    EXPECT_THAT(comparison.series[0].reason, HasSubstr("busy"));
}

TEST_F(Comparing, EveryDeviceMustBeAbleToShowALargeSlowdown) {
    const auto with_card = [&](double deviation) {
        RunSet set = on_host(1, 0);
        set.series.push_back(on_gpu(1, 1, deviation, deviation).series[0]);
        return set;
    };
    const RunSet noisy = with_card(0.6);
    EXPECT_THAT(compare_runs(noisy, noisy).shortfalls,
                ElementsAre(HasSubstr("no cell of cuda0 could have shown a 50% slowdown")));
    EXPECT_EQ(compare_runs(with_card(0.04), with_card(0.04)).verdict, Verdict::pass);
}

TEST_F(Comparing, LoadExcusesOnlyWhatItCanCauseAndNeverGivesAPass) {
    const auto under_load = [&](const DeviceIdentity& device, double time_us) {
        const RunSet before = beside_steady(device, {100});
        const RunSet after = beside_steady(device, {time_us}, 0.8);
        const RunComparison comparison = compare_runs(before, after);
        return std::pair(comparison.verdict, comparison.shortfalls);
    };
    EXPECT_EQ(under_load(one_core(), 130).first, Verdict::pass);
    EXPECT_THAT(
        under_load(one_core(), 350),
        Pair(Verdict::incomplete, ElementsAre(testing::ContainsRegex("load may explain .* [+]2[45].%"))));
    EXPECT_EQ(under_load(one_core(), 5000).first, Verdict::regression);
    EXPECT_EQ(under_load(pocl("opencl0", "cpu"), 5000).first, Verdict::incomplete);
    EXPECT_EQ(under_load(gpu("cuda0", "a", "1"), 5000).first, Verdict::incomplete);

    const DeviceIdentity card = gpu("cuda0", "a", "1");
    EXPECT_EQ(compare_runs(beside_steady(card, {100}, 1), beside_steady(card, {200})).verdict,
              Verdict::regression)
        << "load on the earlier run slows only that";
}

TEST_F(Comparing, ALargeSlowdownPassesOnlyWithinItsCellsOwnNoise) {
    const auto verdict = [&](const std::vector<double>& before_us, const std::vector<double>& after_us,
                             float control_loop = 10) {
        return compare_runs(beside_steady(one_core(), before_us),
                            beside_steady(one_core(), after_us, 0, control_loop))
            .verdict;
    };
    EXPECT_EQ(verdict({100, 100, 250}, {100, 250, 250}), Verdict::pass);
    EXPECT_EQ(verdict({100, 100, 250}, {300, 300, 750}), Verdict::incomplete);
    EXPECT_EQ(verdict({100}, {100, 5000, 5000}), Verdict::incomplete);
    EXPECT_EQ(verdict({100}, {300}, 20), Verdict::incomplete);
    EXPECT_EQ(verdict({100, 100, 5000}, {200}), Verdict::incomplete);
}

TEST_F(Comparing, NeitherFewProcessesNorASteadyDeviceClockHideALargeSlowdown) {
    const auto with_host_time = [&](double time_us) {
        RunSet set = on_gpu(1);
        for (auto& time : set.series[0].times) time.clock = Clock::device;
        set.series[0].times.push_back({.sizes = {3}, .summary = {time_us}});
        return set;
    };
    EXPECT_EQ(compare_runs(with_host_time(10), with_host_time(12)).verdict, Verdict::pass);
    EXPECT_THAT(compare_runs(with_host_time(10), with_host_time(20)).shortfalls,
                ElementsAre(HasSubstr("too few processes saw a slowdown of +100.0%")));
}

TEST_F(Comparing, ALinkMayDriftAndMeetTheHostsCachesButNotSlowDown) {
    const auto verdict = [&](const RunSet& after) { return compare_runs(uploads({28}), after).verdict; };
    EXPECT_EQ(verdict(uploads({28}, {20'900})), Verdict::pass);
    EXPECT_EQ(verdict(uploads({52, 60, 66, 75})), Verdict::pass);
    EXPECT_EQ(verdict(uploads({28}, {23'000})), Verdict::regression);
    EXPECT_EQ(verdict(uploads({56})), Verdict::regression);
    EXPECT_EQ(verdict(uploads({104, 120, 132, 150})), Verdict::regression);
    EXPECT_EQ(verdict(uploads({28}, {37'000, 43'000, 47'000, 53'000})), Verdict::regression);

    RunSet flushed = uploads({52, 60, 66, 75});
    for (auto& series : flushed.series) series.record.build.emplace();
    EXPECT_EQ(verdict(flushed), Verdict::regression);
}

TEST_F(Comparing, ASizeThatOnlyTheLaterRunSkippedIsIncomplete) {
    const RunSet whole = on_gpu(1);
    RunSet part = whole;
    std::erase_if(part.series[0].times, [](const StoredTime& time) { return time.sizes[0] == 40; });
    EXPECT_EQ(compare_runs(whole, part).verdict, Verdict::pass) << "it was not in the later plan";
    part.series[0].add({.sizes = {40}, .result = Skipped{"out of memory"}});
    EXPECT_THAT(compare_runs(whole, part).shortfalls, ElementsAre(HasSubstr("n=40 (out of memory)")));
    EXPECT_EQ(compare_runs(part, part).verdict, Verdict::pass);
}

TEST_F(Comparing, ASlowNodeWithNoPastCannotPass) {
    const auto fleet = [&](int count, double last_factor) {
        std::map<std::string, RunSet> sets;
        FleetSide side;
        for (int i = 0; i < count; ++i) {
            RunSet set = on_gpu(1, i == count - 1 ? last_factor : 1, 0.002);
            const std::string host = set.runs[0].record.host = set.series[0].host = "n" + std::to_string(i);
            side.nodes.push_back(describe_node(set.runs, set.series));
            sets.emplace(host, std::move(set));
        }
        side.load = [sets](const Node& node) { return sets.at(node.host); };
        return side;
    };
    const auto shortfalls = [&](int earlier_nodes, double last_factor) {
        const FleetPair pair(fleet(earlier_nodes, 1), fleet(8, last_factor));
        RunComparison comparison = compare_runs(pair.earlier, pair.later);
        pair.annotate(comparison);
        return comparison.shortfalls;
    };
    for (const int earlier_nodes : {1, 7}) {
        EXPECT_THAT(shortfalls(earlier_nodes, 1), ElementsAre());
        EXPECT_THAT(shortfalls(earlier_nodes, 50), ElementsAre(HasSubstr("cuda0@n7 is")));
    }
}

TEST_F(Comparing, ANodeCannotPassOnTheLastOfItsRanksCardsAlone) {
    // Each of a node's two ranks calls its own card cuda0. The first one's may be slow, or fail.
    const auto fleet = [&](int count, double factor, bool fails) {
        std::map<std::string, RunSet> sets;
        FleetSide side;
        for (int i = 0; i < count; ++i) {
            std::vector series{on_gpu(1, i == 0 ? factor : 1, 0.002).series[0],
                               on_gpu(1, 1, 0.002).series[0]};
            series[0].record.device = gpu("cuda0", "b", "2");
            if (i == 0 && fails) series[0].add({.sizes = {1}, .result = Failure{Outcome::wrong_result}});
            const std::string host = "n" + std::to_string(i);
            std::vector<StoredRun> runs;
            for (auto& each : series) {
                each.run_id = std::ssize(runs) + 1;
                each.record.device.hardware["uuid"] += host;
                each.origin = std::to_string(each.run_id);
                each.label = "a label";
                runs.push_back({.id = each.run_id, .status = RunStatus::complete, .record = {.host = host}});
            }
            side.nodes.push_back(describe_node(runs, series));
            sets.emplace(host, gather_runs("a label", runs, series));
        }
        side.load = [sets](const Node& node) { return sets.at(node.host); };
        return side;
    };
    const auto verdict = [&](int count, double factor, bool fails) {
        const FleetSide before = fleet(count, 1, false);
        const FleetSide after = factor == 1 && !fails ? before : fleet(count, factor, fails);
        if (count == 1) {
            std::array sets{before.load(before.nodes[0]), after.load(after.nodes[0])};
            for (auto& set : sets) set.include_other_cards();
            return compare_runs(sets[0], sets[1]).verdict;
        }
        const FleetPair pair(before, after);
        RunComparison comparison = compare_runs(pair.earlier, pair.later);
        pair.annotate(comparison);
        return comparison.verdict;
    };
    for (const int count : {1, 2, 8}) {
        EXPECT_EQ(verdict(count, 1, false), Verdict::pass) << count;
        EXPECT_EQ(verdict(count, 3, false), Verdict::regression) << count;
        EXPECT_EQ(verdict(count, 1, true), Verdict::regression) << count;
    }
}

TEST_F(Comparing, ARunThatDidNotFinishCannotPass) {
    const RunSet before = on_gpu(1);
    RunSet after = before;
    EXPECT_EQ(compare_runs(before, after).verdict, Verdict::pass);
    after.runs[0].status = RunStatus::running;
    EXPECT_EQ(compare_runs(before, after).verdict, Verdict::incomplete);
}

TEST_F(Comparing, ARareFaultThatBecomesCommonIsNew) {
    const auto failing = [&](int64_t failures, int64_t trials) {
        RunSet set = on_gpu(1);
        set.series[0].add({.sizes = {1}, .result = Failure{Outcome::crash, Phase::execute}});
        std::tie(set.series[0].failures, set.series[0].trials) = std::pair(failures, trials);
        return set;
    };
    EXPECT_EQ(compare_runs(failing(10, 1000), failing(1, 60)).series[0].status, SeriesStatus::known_failure);
    EXPECT_EQ(compare_runs(failing(10, 1000), failing(2, 2)).series[0].status, SeriesStatus::new_failure);
}

TEST_F(Comparing, OtherHardwareIsSaidAtTheTop) {
    const RunSet before = on_gpu(1);
    RunSet after = on_gpu(1);
    after.runs[0].id = 2;
    after.series[0].record.device = gpu("cuda0", "b", "1", "H200");
    EXPECT_THAT(compare_runs(before, after).caveats,
                ElementsAre(HasSubstr("different hardware, cuda0: model H100 -> H200")));
}

TEST(MatchingDevices, FollowsTheHardwareAndNotTheId) {
    const std::vector two{gpu("cuda0", "a", "1"), gpu("cuda1", "b", "2")};
    EXPECT_THAT(match_devices(two, {gpu("cuda0", "b", "1"), gpu("cuda1", "a", "2")}),
                ElementsAre(Pair("cuda0", "cuda1"), Pair("cuda1", "cuda0")));
    EXPECT_THAT(match_devices(two, {gpu("cuda0", "", "2")}), ElementsAre(Pair("cuda1", "cuda0")));

    DeviceIdentity card = gpu("opencl0", "a", "1");
    card.backend = "opencl";
    EXPECT_THAT(match_devices({card, pocl("opencl1", "pthread-skylake")}, {pocl("opencl0", "cpu-skylake")}),
                ElementsAre(Pair("opencl1", "opencl0")));
    EXPECT_THAT(match_devices({card}, {pocl("opencl0", "cpu-skylake")}), ElementsAre());
}

TEST(GatheringRuns, AReusedLabelMeansItsNewestStack) {
    const auto gather = [](const std::string& later_driver, RunStatus later_status) {
        std::vector series{timed_series("cuda0", "a", {{1, 10}, {2, 20}}),
                           timed_series("cuda0", "b", {{1, 10}}), timed_series("cuda0", "a", {{1, 11}})};
        for (auto& each : series) std::tie(each.run_id, each.run_kind) = std::pair(1, RunKind::qualification);
        series[2].run_id = 2;
        series[2].record.device.driver = later_driver;
        return gather_runs(
            "new", {{.id = 1, .status = RunStatus::complete}, {.id = 2, .status = later_status}}, series);
    };
    const RunSet same_stack = gather("1.0", RunStatus::complete);
    EXPECT_EQ(same_stack.series.size(), 2);
    EXPECT_EQ(same_stack.series[0].times.size(), 2);
    EXPECT_EQ(same_stack.series[0].times[0].summary.median_us, 11);
    EXPECT_EQ(gather("1.0", RunStatus::interrupted).series[0].times[0].summary.median_us, 10);
    const RunSet upgraded = gather("2.0", RunStatus::complete);
    EXPECT_EQ(upgraded.series.size(), 1);
    EXPECT_THAT(upgraded.superseded, ElementsAre(1));
}

}  // namespace
}  // namespace perfcal::test
