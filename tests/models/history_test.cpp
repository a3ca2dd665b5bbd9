#include "models/history.h"

#include <gtest/gtest.h>

#include "models/size_grid.h"
#include "tests/support/records.h"

namespace perfcal::test {
namespace {

History history_of(const SeriesResults& series) {
    return {series.record.codelet, series.times};
}

TEST(History, JoinsPointsOnLogLogAxesAndSaysItsBasis) {
    const History history = history_of(timed_series("cpu", "v", {{100, 1}, {10'000, 10'000}}));
    EXPECT_EQ(history.predict(Sizes{100}).basis, Basis::measured);
    EXPECT_EQ(history.predict(Sizes{100}).time_us, 1);
    EXPECT_EQ(history.predict(Sizes{1000}).basis, Basis::interpolated);
    EXPECT_NEAR(history.predict(Sizes{1000}).time_us, 100, 1e-6);
    EXPECT_EQ(history.predict(Sizes{99}).basis, Basis::extrapolated);
}

TEST(History, ExtrapolatesAtTheLastRateWithAWideningInterval) {
    const History history = history_of(timed_series("cpu", "v", {{100, 5}, {200, 5}, {400, 6}}));
    const Estimate near = history.predict(Sizes{800});
    const Estimate far = history.predict(Sizes{40'000});
    EXPECT_NEAR(far.time_us, 600, 1e-6);
    EXPECT_EQ(far.basis, Basis::extrapolated);
    EXPECT_GT(far.high_us / far.low_us, near.high_us / near.low_us);
}

TEST(History, OneWildVisitChangesNothing) {
    SeriesResults series = timed_series("cpu", "v", {{100, 4000}});
    series.add(timed_cell({100}, 10));
    series.add(timed_cell({100}, 10));
    EXPECT_EQ(history_of(series).predict(Sizes{100}).time_us, 10);
}

TEST(History, InterpolatesSeveralSizes) {
    const CodeletInfo codelet{.sizes = {{"m", 32, 4096}, {"n", 32, 4096}, {"k", 32, 4096}},
                              .flops = "2*m*n*k"};
    SeriesResults series;
    for (const auto& grid : {doublings(codelet.sizes), scattered(codelet.sizes, 40)}) {
        for (const auto& sizes : grid) series.add(timed_cell(sizes, 5 + 1e-5 * volume(sizes)));
    }
    const History history(codelet, series.times);
    for (const Sizes& sizes : {Sizes{960, 960, 960}, Sizes{2000, 300, 700}, Sizes{8192, 8192, 8192}}) {
        EXPECT_NEAR(history.predict(sizes).time_us / (5 + 1e-5 * volume(sizes)), 1, 0.05);
    }
    EXPECT_EQ(history.predict(Sizes{960, 960, 960}).basis, Basis::interpolated);
    EXPECT_EQ(history.predict(Sizes{8192, 32, 32}).basis, Basis::extrapolated);
}

}  // namespace
}  // namespace perfcal::test
