// The quick ways of reading a table, against the plain definitions.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cfenv>
#include <random>

#include "models/table/grid.h"

namespace perfcal::test {
namespace {

RC_GTEST_PROP(Curves, FindTheLineBetweenAnyKnots, (uint32_t seed)) {
    std::mt19937 random(seed);
    Curves curves;
    // Some knots are one apart, and some octaves.
    for (double knot = 1; knot < 1e12;
         knot += std::floor(random() % 2 == 0 ? 1 : knot * (random() % 100) / 30 + 1)) {
        curves.knots.push_back(knot);
        curves.times_us.push_back(static_cast<float>(1 + random() % 1000));
        curves.widths.push_back(static_cast<float>(curves.knots.size()));
    }
    curves.prepare();
    for (size_t i = 0; i + 1 < curves.knots.size(); ++i) {
        RC_ASSERT(curves.read(1, curves.knots[i + 1]).time_us == curves.times_us[i + 1]);
        const Reading middle = curves.read(1, (curves.knots[i] + curves.knots[i + 1]) / 2);
        RC_ASSERT(std::abs(middle.time_us - (curves.times_us[i] + curves.times_us[i + 1]) / 2) < 1e-3);
        RC_ASSERT(middle.width == curves.widths[i]);
    }
}

RC_GTEST_PROP(Grids, GiveEachFeatureItsValue, (uint32_t seed)) {
    std::mt19937 random(seed);
    const auto below = [&](size_t limit) { return static_cast<int>(random() % limit); };
    Sizes sizes(2 + below(3));
    for (auto& size : sizes) size = (1 + below(200)) << below(6);
    Grid grid;
    grid.trend = {{3, {2, 1}}};
    grid.smooth = {0};
    grid.features.resize(below(Grid::most_features + 1));
    double expected = 0;
    for (auto& feature : grid.features) {
        const int first = below(sizes.size());
        const int second = below(sizes.size());
        feature = below(2) == 0 ? Feature::alignment(first, second, 2 << below(8))
                                : Feature::wave(first, second, 1 + below(320), 1 << below(9), 64 * below(3));
        expected +=
            grid.fields.emplace_back(static_cast<float>(below(100)) / 1000) * feature.value_at(locate(sizes));
    }
    grid.fields.resize(grid.fields_per_node());
    grid.fields.back() = 1.5;
    RC_ASSERT(grid.is_sound());
    grid.prepare();
    std::feclearexcept(FE_ALL_EXCEPT);
    const Reading reading = grid.read(sizes, locate(sizes));
    RC_ASSERT(std::fetestexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW) == 0);
    RC_ASSERT(std::abs(std::log(reading.time_us / sum_at(grid.trend, locate(sizes))) - expected) < 1e-4);
    RC_ASSERT(reading.width == 1.5);
}

}  // namespace
}  // namespace perfcal::test
