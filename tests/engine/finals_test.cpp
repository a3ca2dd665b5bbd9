#include "engine/search/finals.h"

#include <gmock/gmock.h>

#include <cmath>

#include "engine/search/space.h"
#include "engine/search/tuning_history.h"
#include "tests/support/records.h"

namespace perfcal::test {
namespace {

using namespace tune;

const Configuration usual{{"B", "usual"}};
const Configuration little{{"B", "small"}};
const Configuration large{{"B", "large"}};

/// Twelve rounds, each of which has a speed of its own; within one, times scatter by `noise`.
Finals finals_of(int64_t n, const std::map<Configuration, double>& times_us, double noise, Random& random) {
    Finals finals({n}, usual, usual);
    std::normal_distribution<double> normal;
    for (const auto& [configuration, time_us] : times_us) finals.enter(configuration);
    for (int round = 0; round < 12; ++round) {
        const double shift = 0.2 * normal(random);
        for (const auto& each : finals.running())
            finals.record(each, round, times_us.at(each) * std::exp(shift + noise * normal(random)));
        finals.thin(round < 2 ? 4 : 2);
    }
    return finals;
}

TEST(Finals, LuckSeldomUnseatsTheDefault) {
    std::map<Configuration, double> equals{{usual, 100}};
    for (int i = 0; i < 6; ++i) equals[{{"B", std::to_string(i)}}] = 100;
    Random random(1);
    int upsets = 0;
    for (int i = 0; i < 200; ++i) upsets += finals_of(1, equals, 0.05, random).winner() != usual ? 1 : 0;
    EXPECT_LE(upsets, 10);
}

TEST(Finals, ARealGainWinsAndItsIntervalHoldsTheTruth) {
    Random random(2);
    int held = 0;
    for (int i = 0; i < 100; ++i) {
        const Finals finals = finals_of(1, {{usual, 120}, {little, 100}, {large, 150}}, 0.02, random);
        ASSERT_EQ(finals.winner(), little);
        const Speedup speedup = finals.speedup(little).value();
        EXPECT_LT(speedup.high / speedup.low, 1.15);
        held += speedup.low <= 1.2 && 1.2 <= speedup.high ? 1 : 0;
    }
    EXPECT_GE(held, 90);
}

TEST(Finals, TheTimesShownAgreeWithTheSpeedup) {
    Finals finals({1}, usual, usual);
    for (const auto& each : {usual, little, large}) finals.enter(each);
    int round = 0;
    for (const auto& [usual_us, little_us] : {std::pair{40.0, 30.0}, {48.0, 51.0}, {70.0, 55.0}}) {
        finals.record(usual, round, usual_us);
        finals.record(little, round++, little_us);
    }
    ASSERT_LT(finals.time_us(usual), finals.time_us(little));
    const double factor = finals.speedup(little).value().factor;
    EXPECT_GT(factor, 1);
    EXPECT_NEAR(finals.time_us_beside(usual, little).value(), 51 * factor, 1e-9);
    EXPECT_EQ(finals.time_us_beside(little, little), finals.time_us(little));
    EXPECT_EQ(finals.time_us_beside(large, little), std::nullopt);
}

TEST(Finals, OneThatFailsLaterLosesItsTitle) {
    Random random(3);
    Finals finals = finals_of(1, {{usual, 120}, {little, 100}}, 0.01, random);
    finals.withdraw_if([](const Configuration& each) { return each == little; });
    EXPECT_EQ(finals.winner(), usual);
}

class Ranges : public testing::Test {
public:
    /// `little` and `large` take equally long at n = 10,000.
    Ranges() {
        Random random(4);
        for (const int64_t n : {100, 1000, 100'000, 1'000'000}) {
            const double tilt = std::pow(static_cast<double>(n) / 1e4, 0.05);
            all.push_back(finals_of(n, {{usual, 200}, {little, 100 * tilt}, {large, 100}}, 0.002, random));
        }
    }

    static bool anywhere(const Configuration& /*each*/, double /*above*/, double /*below*/) { return true; }

    std::vector<Finals> all;
};

TEST_F(Ranges, ChangeWhereTheTimesCross) {
    const Tuning tuning = choose_ranges(all, anywhere, usual, std::nullopt);
    ASSERT_EQ(tuning.ranges.size(), 2);
    EXPECT_EQ(tuning.at(Sizes{1}), little);
    EXPECT_EQ(tuning.at(Sizes{1 << 30}), large);
    EXPECT_NEAR(tuning.ranges[1].from, 1e4, 1e3);
}

TEST_F(Ranges, AConfigurationThatSuitsSomeSizesServesOnlyItsPin) {
    all[2].is_pinned = true;
    const auto but_large = [](const Configuration& each, double, double) { return each != large; };
    const Tuning tuning = choose_ranges(all, but_large, usual, std::nullopt);
    EXPECT_EQ(tuning.at(Sizes{100'000}), large);
    EXPECT_EQ(tuning.at(Sizes{100'001}), little);
}

TEST_F(Ranges, TuningSomeSizesLeavesDistantOnesAsTheyWere) {
    const Configuration earlier{{"B", "earlier"}};
    const Tuning tuning = choose_ranges({all[1]}, anywhere, usual, Tuning::everywhere(earlier));
    EXPECT_EQ(tuning.at(Sizes{100}), earlier);
    EXPECT_EQ(tuning.at(Sizes{1000}), little);
    EXPECT_EQ(tuning.at(Sizes{10'000}), earlier);
}

StoredSearch search_on(const std::string& device) {
    const SeriesResults series = timed_series(device, "v", {});
    return {series.record, Cache::warm, series.host};
}

TEST(TuningHistory, OnlyEvaluationsOfTheSameStackCountAndOthersSuggest) {
    const Configuration slow{{"B", "slow"}};
    StoredSearch here = search_on("cuda0");
    here.evaluations = {{{100}, usual, SearchStage::search, 5.0}, {{100}, slow, SearchStage::search, 9.0}};
    StoredSearch older = search_on("cuda0");
    older.record.device.software["driver"] = "older";
    older.evaluations = {{{100}, little, SearchStage::search, 1.0}, here.evaluations[1]};
    StoredSearch elsewhere = search_on("cuda1");
    elsewhere.evaluations = {{{100}, large, SearchStage::search, 1.0}, here.evaluations[1]};

    const TuningHistory history(search_on("cuda0"), {older, elsewhere, here});
    EXPECT_THAT(history.fastest_at({100}, 5), testing::ElementsAre(usual, slow));
    EXPECT_THAT(history.seeds_for({100}), testing::IsSupersetOf({little, large}));
    EXPECT_THAT(history.seeds_for({200}), testing::Contains(usual));
    EXPECT_TRUE(history.known_at({200}).empty());
}

TEST(TuningHistory, AWrongResultRulesOutEverySizeAndATimeoutOnlyLargerOnes) {
    TuningHistory history(search_on("cuda0"), {});
    history.add({{100}, little, SearchStage::search, {}, Failure{Outcome::wrong_result, Phase::verify}});
    history.add({{100}, large, SearchStage::search, {}, Failure{Outcome::timeout, Phase::execute}});
    EXPECT_NE(history.failure_of(little, {10}), nullptr);
    EXPECT_EQ(history.failure_of(large, {10}), nullptr);
    EXPECT_NE(history.failure_of(large, {1000}), nullptr);
}

}  // namespace
}  // namespace perfcal::test
