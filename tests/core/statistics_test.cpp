#include "core/statistics.h"

#include <gtest/gtest.h>

#include <random>

#include "core/measurement.h"

namespace perfcal {
namespace {

TEST(Statistics, MedianIntervalCoversTheTrueMedianOfSkewedTimes) {
    std::mt19937 random(1);
    std::lognormal_distribution<double> time(0, 1);  // its median is 1
    for (const size_t count : {8, 24, 128}) {
        int covered = 0;
        for (int trial = 0; trial < 1000; ++trial) {
            std::vector<double> samples(count);
            for (double& sample : samples) sample = time(random);
            const auto [low, high] = median_interval(samples);
            covered += low <= 1 && 1 <= high ? 1 : 0;
        }
        EXPECT_GE(covered, 935) << count;
        EXPECT_LE(covered, count == 8 ? 1000 : 990) << count;
    }
}

TEST(Statistics, TaggedSamplesCountOnlyWhenTooFewAreClean) {
    Timing timing{.samples_us = {10, 10, 10, 30, 30, 30, 30}, .tags = {0, 0, 0, 1, 1, 2, 2}};
    EXPECT_EQ(summarise(timing).median_us, 10);
    EXPECT_FALSE(summarise(timing).doubts != 0);

    timing.tags.assign(7, tag_throttled);
    EXPECT_EQ(summarise(timing).median_us, 30);
    EXPECT_TRUE(summarise(timing).doubts != 0);
}

}  // namespace
}  // namespace perfcal
