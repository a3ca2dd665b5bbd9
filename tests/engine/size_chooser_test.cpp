#include "engine/sizes/size_chooser.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "tests/support/records.h"

namespace perfcal::test {
namespace {

using namespace engine;

/// Runs a chooser against a simulated clock.
struct Simulation {
    std::function<Costs(double n)> costs = [](double n) {
        return Costs{1e-9 * n, 2e-9 * n, 1e-4 + 4e-9 * n};
    };
    /// What is measured, in microseconds, with 5% of seeded noise so that no model is ever good enough.
    std::function<double(double n)> time_us = [](double n) {
        return (2 + 1e-3 * n) * (1 + 0.05 * std::sin(n));
    };
    Sweep::Plan plan;
    SizeChooser::Settings settings{.seconds = 60};
    std::deque<Sweep> sweeps;
    std::vector<Cell> cells;
    double spent = 0;

    void record(Sweep& sweep, const Sizes& sizes, const Costs& paid) const {
        SeriesResults series;
        series.add(timed_cell(sizes, time_us(volume(sizes))));
        sweep.record(paid, series.times);
    }

    int64_t largest(size_t sweep = 0) const { return sweeps[sweep].points().all.back().sizes[0]; }

    void run(size_t count) {
        std::vector<Sweep*> pointers;
        while (pointers.size() < count) {
            Sweep& sweep =
                sweeps.emplace_back(streaming_codelet(), plan, [](const Sizes& /*any*/) { return true; });
            record(sweep, sweep.ramp.front(), costs(volume(sweep.ramp.front())));
            sweep.ramp.pop_front();
            pointers.push_back(&sweep);
        }
        SizeChooser chooser(pointers, settings);
        while (const auto cell = chooser.next(settings.seconds - spent)) {
            Costs paid = costs(volume(cell->sizes));
            if (!cell->with_reference) paid.reference = 0;
            spent += paid.handling + paid.reference + 2 * paid.execution +
                     std::max(static_cast<double>(fewest_samples(paid.execution)) * paid.execution,
                              chooser.sampling_seconds());
            record(sweeps[cell->sweep], cell->sizes, paid);
            cells.push_back(*cell);
        }
    }
};

TEST(SizeChooser, AnAmpleBudgetCoversTheRangeTwiceAndEndsEarly) {
    Simulation simulation;
    simulation.run(1);
    const auto points = simulation.sweeps[0].points().all;
    EXPECT_EQ(points.front().sizes[0], 1024);
    EXPECT_EQ(simulation.largest(), 1 << 26);
    EXPECT_GE(std::ranges::count_if(points, [](const Point& each) { return each.sizes[0] % 2 == 1; }), 5);
    EXPECT_GE(std::ranges::count_if(points, [](const Point& each) { return each.sizes[0] % 128 == 0; }), 10);
    EXPECT_EQ(std::ranges::count(points, 2, &Point::visits), points.size());
    EXPECT_LT(simulation.spent, 30);
}

TEST(SizeChooser, StopsAtTheTargetError) {
    Simulation loose{.settings = {.seconds = 60, .target_error = 0.2}};
    Simulation tight{.settings = {.seconds = 60, .target_error = 0.01}};
    loose.run(1);
    tight.run(1);
    EXPECT_LT(loose.sweeps[0].measured_count(), 30);
    EXPECT_GT(tight.sweeps[0].measured_count(), 60);
}

TEST(SizeChooser, HomesInOnACliffWhereverItIs) {
    for (const double cliff : {5'000.0, 300'000.0, 3'333'333.0, 20'000'000.0}) {
        Simulation simulation{.time_us = [=](double n) { return (2 + 1e-3 * n) * (n > cliff ? 3 : 1); },
                              .settings = {.seconds = 15}};
        simulation.run(1);
        const auto points = simulation.sweeps[0].points().all;
        const auto above =
            std::ranges::upper_bound(points, cliff, {}, [](const Point& each) { return volume(each.sizes); });
        EXPECT_LT(volume(above->sizes) / volume(std::prev(above)->sizes), 1.05) << cliff;
    }
}

TEST(SizeChooser, PinsComeBeforeTheRestOfTheBudget) {
    Simulation simulation{.plan = {.pins = {{960'000}, {14'400'000}}}, .settings = {.seconds = 0.8}};
    simulation.run(2);
    for (const auto& sweep : simulation.sweeps) {
        EXPECT_TRUE(sweep.has_measured({960'000}));
        EXPECT_TRUE(sweep.has_measured({14'400'000}));
    }
}

TEST(SizeChooser, AShortBudgetLowersEveryRangeAndDropsNone) {
    Simulation simulation{.settings = {.seconds = 2}};
    simulation.run(20);
    EXPECT_LE(simulation.spent, 2);
    EXPECT_GE(simulation.spent, 1.8);
    for (size_t sweep = 0; sweep < 20; ++sweep) {
        EXPECT_GE(simulation.largest(sweep), 1 << 20);
        EXPECT_LT(simulation.largest(sweep), 1 << 26);
    }
}

TEST(SizeChooser, StaysClearOfTheTimeoutWhenCostGrowsFasterThanDeclared) {
    Simulation simulation{.costs =
                              [](double n) {
                                  return Costs{1e-11 * n * n, 1e-6, 1e-4};
                              },
                          .settings = {.seconds = 1000, .execution_limit_s = 1}};
    simulation.run(1);
    const double slowest = simulation.costs(static_cast<double>(simulation.largest())).execution;
    EXPECT_LT(slowest, 1);
    EXPECT_GT(slowest, 0.03);
}

TEST(SizeChooser, ACheapCheckStandsInOnlyWhereTheReferenceIsTooCostly) {
    Simulation simulation{.costs =
                              [](double n) {
                                  return Costs{1e-10 * n, 1e-6 * n, 1e-4};
                              },
                          .plan = {.has_cheap_check = true},
                          .settings = {.seconds = 10}};
    simulation.run(1);
    EXPECT_EQ(simulation.largest(), 1 << 26);
    for (const auto& cell : simulation.cells) {
        EXPECT_TRUE(cell.with_reference ? cell.sizes[0] < 2'000'000 : cell.sizes[0] > 500'000)
            << cell.sizes[0];
    }
}

TEST(SizeChooser, WithoutACheapCheckTheLargestSizeGetsTheReferenceIfItFitsAtAll) {
    Simulation simulation{.costs =
                              [](double n) {
                                  return Costs{1e-11 * n, 6e-8 * n, 1e-4};
                              },
                          .settings = {.seconds = 15}};
    simulation.run(2);
    EXPECT_EQ(std::ranges::count_if(
                  simulation.cells,
                  [](const Cell& cell) { return cell.sizes[0] == 1 << 26 && cell.with_reference; }),
              2);
}

TEST(SizeChooser, ShufflesSoThatNoSweepIsMeasuredEarlierThanAnother) {
    Simulation simulation{.settings = {.seconds = 600}};
    simulation.run(4);
    std::set<size_t> openers;
    for (size_t i = 1; i < simulation.cells.size(); ++i) {
        if (simulation.cells[i].round != simulation.cells[i - 1].round) {
            openers.insert(simulation.cells[i].sweep);
        }
    }
    EXPECT_EQ(openers.size(), 4);
}

}  // namespace
}  // namespace perfcal::test
