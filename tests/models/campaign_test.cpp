#include "models/campaign.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "tests/support/records.h"

namespace perfcal::test {
namespace {

/// Runs a campaign against a simulated clock.
struct Simulation {
    std::function<Costs(double n)> costs = [](double n) {
        return Costs{1e-9 * n, 2e-9 * n, 1e-4 + 4e-9 * n};
    };
    Sweep::Traits traits;
    Campaign::Settings settings{.seconds = 60};
    std::deque<Sweep> sweeps;
    std::vector<Cell> cells;
    double spent = 0;

    void run(size_t count) {
        std::vector<Sweep*> pointers;
        while (pointers.size() < count) {
            Sweep& sweep =
                sweeps.emplace_back(streaming_codelet(), traits, [](const Sizes& /*any*/) { return true; });
            sweep.record(sweep.ladder.front(), costs(volume(sweep.ladder.front())), 1);
            sweep.ladder.pop_front();
            pointers.push_back(&sweep);
        }
        Campaign campaign(pointers, settings);
        while (const auto cell = campaign.next(settings.seconds - spent)) {
            Costs paid = costs(volume(cell->sizes));
            if (!cell->with_reference) paid.reference = 0;
            spent += paid.handling + paid.reference + 2 * paid.execution +
                     std::max(static_cast<double>(fewest_samples(paid.execution)) * paid.execution,
                              campaign.sampling_seconds());
            sweeps[cell->sweep].record(cell->sizes, paid, 1);
            cells.push_back(*cell);
        }
    }
};

TEST(Campaign, AnAmpleBudgetCoversTheRangeTwiceAndEndsEarly) {
    Simulation simulation;
    simulation.run(1);
    const auto measured = simulation.sweeps[0].measured();
    for (int64_t n = 1024; n <= 1 << 26; n *= 2) EXPECT_THAT(measured, testing::Contains(Sizes{n}));
    EXPECT_GE(std::ranges::count_if(measured, [](const Sizes& sizes) { return sizes[0] % 2 == 1; }), 10);
    EXPECT_EQ(simulation.cells.size() + 1, 2 * measured.size());
    EXPECT_LT(simulation.spent, 30);
}

TEST(Campaign, AShortBudgetLowersEveryRangeAndDropsNone) {
    Simulation simulation{.settings = {.seconds = 2}};
    simulation.run(20);
    EXPECT_LE(simulation.spent, 2);
    EXPECT_GE(simulation.spent, 1.8);
    for (const auto& sweep : simulation.sweeps) {
        EXPECT_GE(sweep.measured().back()[0], 1 << 20);
        EXPECT_LT(sweep.measured().back()[0], 1 << 26);
    }
}

TEST(Campaign, StaysClearOfTheTimeoutWhenCostGrowsFasterThanDeclared) {
    Simulation simulation{.costs =
                              [](double n) {
                                  return Costs{1e-11 * n * n, 1e-6, 1e-4};
                              },
                          .settings = {.seconds = 1000, .execution_limit_s = 1}};
    simulation.run(1);
    const double slowest = simulation.costs(volume(simulation.sweeps[0].measured().back())).execution;
    EXPECT_LT(slowest, 1);
    EXPECT_GT(slowest, 0.03);
}

TEST(Campaign, ACheapCheckStandsInOnlyWhereTheReferenceIsTooDear) {
    Simulation simulation{.costs =
                              [](double n) {
                                  return Costs{1e-10 * n, 1e-6 * n, 1e-4};
                              },
                          .traits = {.has_cheap_check = true},
                          .settings = {.seconds = 10}};
    simulation.run(1);
    EXPECT_EQ(simulation.sweeps[0].measured().back()[0], 1 << 26);
    for (const auto& cell : simulation.cells) {
        EXPECT_TRUE(cell.with_reference ? cell.sizes[0] < 2'000'000 : cell.sizes[0] > 500'000)
            << cell.sizes[0];
    }
}

TEST(Campaign, WithoutACheapCheckTheLargestSizeGetsTheReferenceIfItFitsAtAll) {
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

TEST(Campaign, ShufflesSoThatNoSweepIsMeasuredEarlierThanAnother) {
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
