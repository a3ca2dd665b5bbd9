#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cmath>

#include "engine/sizes/size_grid.h"
#include "models/fitting/fit.h"
#include "tests/support/records.h"

namespace perfcal::test {
namespace {

int64_t any_size() {
    return *rc::gen::inRange<int64_t>(1, int64_t{2} << *rc::gen::resize(100, rc::gen::inRange(0, 40)));
}

std::vector<SizeRange> any_ranges() {
    std::vector<SizeRange> ranges(*rc::gen::resize(100, rc::gen::inRange(1, 5)));
    for (auto& range : ranges) {
        const int64_t step = *rc::gen::element(1, 1, 3, 32, 1000);
        const int64_t from = any_size();
        range = {"n", from * step, (from + any_size() - 1) * step, step};
    }
    return ranges;
}

RC_GTEST_PROP(SizeGrid, StaysWithinTheRangesAndOnTheirMultiples, ()) {
    const auto ranges = any_ranges();
    auto all = engine::scattered(ranges, 20);
    const auto ramp = engine::doublings(ranges);
    all.insert(all.end(), ramp.begin(), ramp.end());
    all.push_back(engine::small_awkward(ranges));
    for (size_t i = 0; i < ranges.size(); ++i) {
        RC_ASSERT(ramp.front()[i] == ranges[i].from && ramp.back()[i] == ranges[i].to);
        for (const auto& sizes : all) {
            RC_ASSERT(sizes[i] >= ranges[i].from && sizes[i] <= ranges[i].to);
            RC_ASSERT(sizes[i] % ranges[i].multiple_of == 0);
        }
    }
}

RC_GTEST_PROP(Fit, PredictsAPositiveFiniteTimeFromAnyPoints, ()) {
    CodeletInfo codelet{.sizes = any_ranges()};
    const auto any_sizes = [&] {
        Sizes sizes(codelet.sizes.size());
        std::ranges::generate(sizes, any_size);
        return sizes;
    };
    SeriesResults series;
    for (int count = *rc::gen::inRange(1, 16); count > 0; --count) {
        series.add(timed_cell(any_sizes(), static_cast<double>(any_size()) * 1e-3));
    }
    const Estimate estimate = fit_model(codelet, pool_visits(series.times)).table.predict(any_sizes());
    RC_ASSERT(estimate.low_us > 0 && std::isfinite(estimate.high_us));
    RC_ASSERT(estimate.low_us < estimate.time_us && estimate.time_us < estimate.high_us);
}

}  // namespace
}  // namespace perfcal::test
