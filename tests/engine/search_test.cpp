#include "engine/search/search.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>

#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

using namespace tune;

/// Each takes the values 0, 1, 2 and so on.
std::vector<Tunable> counters(const std::vector<int>& lengths) {
    std::vector<Tunable> tunables;
    for (const int length : lengths) {
        Tunable& tunable = tunables.emplace_back(Tunable{fmt::format("T{}", tunables.size())});
        for (int value = 0; value < length; ++value) tunable.values.push_back(std::to_string(value));
    }
    return tunables;
}

using Cost = std::function<std::optional<double>(const Candidate&)>;

std::vector<Evaluation> search(const Space& space, Strategy strategy, uint64_t seed, size_t count,
                               const Cost& cost) {
    Search search(space, strategy, seed);
    while (search.evaluations().size() < count) {
        const auto candidate = search.ask();
        if (!candidate) break;
        search.tell(*candidate, cost(*candidate));
    }
    return search.evaluations();
}

std::optional<double> bowl(const Candidate& candidate) {
    double time = 10;
    for (size_t i = 0; i < candidate.size(); ++i) time += std::pow(candidate[i] - static_cast<double>(i), 2);
    return time;
}

double best_of(const std::vector<Evaluation>& all) {
    double best = INFINITY;
    for (const auto& each : all) best = std::min(best, each.time.value_or(INFINITY));
    return best;
}

RC_GTEST_PROP(Search, EveryStrategyGivesEachAllowedConfigurationOnce, ()) {
    const int rows = *rc::gen::inRange(1, 5);
    const int columns = *rc::gen::inRange(1, 5);
    const int divisor = *rc::gen::inRange(1, 4);
    const auto holds = [&](const Candidate& each) { return (each[0] + each[2]) % divisor == 0; };
    std::multiset<Candidate> allowed;
    for (int i = 0; i < rows * 2 * columns; ++i) {
        if (const Candidate each{i % rows, i / rows % 2, i / rows / 2}; holds(each)) allowed.insert(each);
    }
    const Space space(counters({rows, 2, columns}), {Rule{"rule", {0, 2}, holds}});
    const auto strategy = *rc::gen::element(Strategy::model, Strategy::random, Strategy::exhaustive);
    const auto fails_at_times = [](const Candidate& each) {
        return each[1] == 0 ? bowl(each) : std::nullopt;
    };
    std::multiset<Candidate> given;
    for (const auto& each : search(space, strategy, *rc::gen::arbitrary<uint32_t>(), 1000, fails_at_times))
        given.insert(each.candidate);
    RC_ASSERT(given == allowed);
}

TEST(Search, TheModelFindsWhatChanceDoesNot) {
    const Space space(counters({9, 9, 9, 9, 9}), std::vector<Rule>{});
    for (uint64_t seed = 0; seed < 3; ++seed) {
        EXPECT_EQ(best_of(search(space, Strategy::model, seed, 80, bowl)), 10);
        EXPECT_GT(best_of(search(space, Strategy::random, seed, 80, bowl)), 10);
    }
}

TEST(Search, LearnsWhereConfigurationsFail) {
    const Space space(counters({10, 10, 10, 10}), std::vector<Rule>{});
    const auto mostly_fails = [](const Candidate& each) { return each[3] < 4 ? bowl(each) : std::nullopt; };
    const auto all = search(space, Strategy::model, 1, 100, mostly_fails);
    const auto late_failures =
        std::count_if(all.begin() + 40, all.end(), [](auto& each) { return !each.time; });
    EXPECT_LT(late_failures, 18);  // chance would give 36
    EXPECT_EQ(best_of(all), 10);
}

TEST(Search, ASeedGivesOneTrace) {
    const Space space(counters({6, 6, 6, 6}), std::vector<Rule>{});
    const auto trace = [&](uint64_t seed) {
        std::vector<Candidate> candidates;
        for (const auto& each : search(space, Strategy::model, seed, 30, bowl))
            candidates.push_back(each.candidate);
        return candidates;
    };
    EXPECT_EQ(trace(7), trace(7));
    EXPECT_NE(trace(7), trace(8));
}

TEST(Search, ATimeThatIsNotPositiveAndFiniteIsAFailure) {
    const Space space(counters({5}), std::vector<Rule>{});
    const std::array<double, 5> times{0, -1, NAN, INFINITY, 3};
    const auto all =
        search(space, Strategy::model, 0, 5, [&](const Candidate& each) { return times.at(each[0]); });
    EXPECT_EQ(std::ranges::count(all, std::optional<double>(), &Evaluation::time), 4);
    EXPECT_EQ(best_of(all), 3);
}

TEST(Search, SuggestionsComeFirstUnlessTheyAreKnown) {
    const Space space(counters({6, 6}), std::vector<Rule>{});
    Search search(space, Strategy::model, 0);
    search.tell({1, 1}, 5.0);
    search.suggest({1, 1});
    search.suggest({4, 2});
    EXPECT_EQ(search.ask(), (Candidate{4, 2}));
}

TEST(Space, ABillionConfigurationsAreSampledWithinTheirRules) {
    const auto is_rare = [](const Candidate& each) { return each[0] == each[4] && each[4] == each[8]; };
    const Space space(counters(std::vector(9, 10)), {Rule{"rule", {0, 4, 8}, is_rare}});
    EXPECT_TRUE(space.members().empty());
    EXPECT_NEAR(space.size(), 1e7, 3e6);
    const auto all = search(space, Strategy::model, 0, 25, bowl);
    EXPECT_EQ(all.size(), 25);
    EXPECT_TRUE(std::ranges::all_of(all, is_rare, &Evaluation::candidate));
}

TEST(Space, RulesThatLeaveNothingNameTheOneThatRemovesTheMost) {
    const std::vector<Rule> rules{{"T0 > 2", {0}, [](const Candidate& each) { return each[0] > 2; }},
                                  {"T0 < 1", {0}, [](const Candidate& each) { return each[0] < 1; }}};
    for (const auto& lengths : {std::vector{10, 3}, std::vector(12, 10)}) {
        EXPECT_THAT(error_of([&] { Space(counters(lengths), rules); }),
                    HasSubstr("\"T0 < 1\" removes the most, about 90%"));
    }
}

}  // namespace
}  // namespace perfcal::test
