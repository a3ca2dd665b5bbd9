#include "models/fitting/fit.h"

#include <gmock/gmock.h>

#include <random>

#include "engine/sizes/size_grid.h"
#include "tests/support/records.h"

namespace perfcal::test {
namespace {

using Law = std::function<double(const Sizes&)>;

const CodeletInfo one_size{.sizes = {{"n", 100, 10'000'000}}};
const CodeletInfo three_sizes{.sizes = {{"m", 32, 4096}, {"n", 32, 4096}, {"k", 32, 4096}}};

/// Times at both ends of the ranges and at scattered sizes, each off by a seeded `noise`.
Points sampled(const CodeletInfo& codelet, int count, const Law& law, double noise = 0) {
    std::vector<Sizes> all = engine::scattered(codelet.sizes, count - 2);
    all.insert(all.end(), {engine::doublings(codelet.sizes).front(), codelet.largest_sizes()});
    std::mt19937_64 random(1);
    std::normal_distribution<double> normal;
    SeriesResults series;
    for (const auto& sizes : all)
        series.add(timed_cell(sizes, law(sizes) * std::exp(noise * normal(random))));
    return pool_visits(series.times);
}

/// At sizes that `sampled` does not use.
Accuracy accuracy_on(const Model& model, const CodeletInfo& codelet, const Law& law) {
    std::vector<double> errors;
    for (const auto& sizes : engine::scattered(codelet.sizes, 200, 100'000)) {
        errors.push_back(std::log(law(sizes) / model.table.predict(sizes).time_us));
    }
    return accuracy_of(errors);
}

double linear(const Sizes& sizes) {
    return 5 + 1e-3 * volume(sizes);
}

TEST(Fit, OneOrTwoPointsGiveAHistory) {
    const auto fit = [](const std::map<int64_t, double>& times) {
        return fit_model(one_size, pool_visits(timed_series("cpu", "v", times).times));
    };
    const Model one = fit({{100, 7}});
    EXPECT_EQ(one.report.chosen.family, Family::history);
    EXPECT_EQ(one.table.predict(Sizes{100}).time_us, 7);
    EXPECT_EQ(one.table.predict(Sizes{101}).basis, Basis::extrapolated);

    const Model two = fit({{100, 1}, {10'000, 10'000}});
    EXPECT_EQ(two.report.chosen.family, Family::history);
    EXPECT_EQ(two.table.predict(Sizes{100}).basis, Basis::measured);
    EXPECT_EQ(two.table.predict(Sizes{1000}).basis, Basis::interpolated);
    EXPECT_NEAR(two.table.predict(Sizes{1000}).time_us, 100, 1);
}

TEST(Fit, ChoosesTheSimplestFamilyThatExplainsTheTimes) {
    const std::vector<std::pair<Family, Law>> cases{
        {Family::power_law, [](const Sizes& n) { return 0.01 * std::pow(n[0], 1.5); }},
        {Family::power_law_offset, [](const Sizes& n) { return 500 + 0.01 * std::pow(n[0], 1.3); }},
        {Family::multiple_regression,
         [](const Sizes& n) { return 5 + 0.01 * volume(n) + 1e-7 * std::pow(n[0], 2); }},
        {Family::learned, [](const Sizes& n) { return linear(n) * (n[0] % 4 == 0 ? 1 : 1.3); }},
    };
    for (const auto& [family, law] : cases) {
        const Model model = fit_model(one_size, sampled(one_size, 60, law));
        EXPECT_EQ(model.report.chosen.family, family) << model.report.chosen.formula;
        EXPECT_LT(accuracy_on(model, one_size, law).p90, 0.02) << name_of(family);
    }
    EXPECT_EQ(fit_model(one_size, sampled(one_size, 20, cases[0].second)).report.chosen.formula,
              "0.01*n^1.5");
}

TEST(Fit, FindsABreakpoint) {
    const Law law = [](const Sizes& n) { return linear(n) * (n[0] > 300'000 ? 3 : 1); };
    const Model model = fit_model(one_size, sampled(one_size, 80, law, 0.01));
    ASSERT_EQ(model.report.breakpoints.size(), 1);
    const auto [below, above, factor] = model.report.breakpoints[0];
    EXPECT_TRUE(below <= 300'000 && above > 300'000) << below;
    EXPECT_NEAR(factor, 3, 0.1);
    EXPECT_LT(accuracy_on(model, one_size, law).p90, 0.02);
}

TEST(Fit, LearnsPaddingAndAlignmentOfSeveralSizes) {
    const Law law = [](const Sizes& s) {
        const double padded = volume({(s[0] + 63) / 64 * 64, s[1], s[2]});
        return 5 + 1e-5 * padded * (s[2] % 2 == 0 ? 1 : 1.25);
    };
    const Model model = fit_model(three_sizes, sampled(three_sizes, 200, law, 0.005));
    EXPECT_EQ(model.report.chosen.family, Family::learned);
    EXPECT_LT(accuracy_on(model, three_sizes, law).median, 0.02);
    EXPECT_EQ(model.table.predict(Sizes{961, 960, 960}).basis, Basis::interpolated);
    EXPECT_EQ(model.table.predict(Sizes{8192, 32, 32}).basis, Basis::extrapolated);
}

TEST(Fit, IntervalsHoldNineNewMeasurementsInTen) {
    for (const double noise : {0.03, 0.15}) {
        const Model model = fit_model(one_size, sampled(one_size, 200, linear, noise));
        std::mt19937_64 random(2);
        std::lognormal_distribution<double> factor(0, noise);
        const auto inside =
            std::ranges::count_if(engine::scattered(one_size.sizes, 1000, 5000), [&](const Sizes& sizes) {
                const Estimate estimate = model.table.predict(sizes);
                const double time_us = linear(sizes) * factor(random);
                return estimate.low_us <= time_us && time_us <= estimate.high_us;
            });
        EXPECT_NEAR(static_cast<double>(inside), 900, 50) << noise;
    }
}

TEST(Fit, ExtrapolatesAlongTheTrendWithAWideningInterval) {
    const Law cubic = [](const Sizes& n) { return 20 + 1e-6 * std::pow(n[0], 3); };
    const CodeletInfo tiles{.sizes = {{"n", 32, 1024}}};
    const TimeTable table =
        fit_model(tiles, sampled(tiles, 40, cubic, 0.01), Effort::full, declared_work(tiles)).table;
    double width = 1;
    for (const int64_t n : {1025, 2000, 100'000}) {
        const Estimate estimate = table.predict(Sizes{n});
        EXPECT_EQ(estimate.basis, Basis::extrapolated);
        EXPECT_NEAR(estimate.time_us / cubic({n}), 1, 0.1) << n;
        EXPECT_GT(estimate.high_us / estimate.low_us,
                  std::exchange(width, estimate.high_us / estimate.low_us));
    }
    EXPECT_NEAR(table.predict(Sizes{1}).time_us, 20, 1);
}

TEST(Fit, ARateThatIsStillRisingGoesOnRisingBeyondTheRange) {
    const Law solve = [](const Sizes& n) { return 2 + 8e-3 * std::pow(n[0], 2) + 2e-5 * std::pow(n[0], 3); };
    const CodeletInfo tiles{.sizes = {{"n", 32, 1024}}};
    const Work work{[](const Sizes& n) { return std::pow(n[0], 3); },
                    [](const Sizes& n) { return 16 * std::pow(n[0], 2); }};
    Points points = sampled(tiles, 60, solve, 0.01);
    for (const double disturbed : {1.0, 1.2}) {
        points.all.back().time_us *= disturbed;
        const Estimate estimate = fit_model(tiles, points, Effort::full, work).table.predict(Sizes{4096});
        EXPECT_NEAR(estimate.time_us / solve({4096}), 1, disturbed > 1 ? 0.18 : 0.05);
        EXPECT_THAT(solve({4096}),
                    testing::AllOf(testing::Gt(estimate.low_us), testing::Lt(estimate.high_us)));
    }
}

TEST(Fit, ThreeSpikesAmongThirtySizesMoveNoPrediction) {
    const Points clean = sampled(one_size, 30, linear, 0.005);
    const TimeTable before = fit_model(one_size, clean).table;
    for (const auto& places : std::vector<std::array<size_t, 3>>{
             {3, 14, 22}, {0, 1, 2}, {10, 11, 12}, {27, 28, 29}, {0, 15, 29}}) {
        Points spiked = clean;
        for (const size_t place : places) spiked.all[place].time_us *= 400;
        const Model after = fit_model(one_size, spiked);
        EXPECT_EQ(after.report.outliers.size(), 3);
        for (const auto& sizes : engine::scattered(one_size.sizes, 100)) {
            EXPECT_NEAR(after.table.predict(sizes).time_us / before.predict(sizes).time_us, 1, 0.05)
                << sizes[0];
        }
    }
}

TEST(Fit, OneWildVisitChangesNothing) {
    SeriesResults series = timed_series("cpu", "v", {{100, 4000}});
    series.add(timed_cell({100}, 10));
    EXPECT_EQ(fit_model(one_size, pool_visits(series.times)).table.predict(Sizes{100}).time_us, 10);
}

TEST(Fit, TheSameSamplesInAnyOrderGiveTheSameBytes) {
    SeriesResults series;
    for (const auto& point : sampled(three_sizes, 30, linear, 0.1).all)
        series.add(timed_cell(point.sizes, point.time_us));
    const std::string bytes = fit_model(three_sizes, pool_visits(series.times)).table.to_bytes();
    std::ranges::reverse(series.times);
    EXPECT_TRUE(fit_model(three_sizes, pool_visits(series.times)).table.to_bytes() == bytes);
    EXPECT_TRUE(TimeTable::from_bytes(bytes).value().to_bytes() == bytes);
    EXPECT_FALSE(TimeTable::from_bytes(bytes.substr(1)));
}

}  // namespace
}  // namespace perfcal::test
