#include "engine/sizes/strata.h"

#include <algorithm>
#include <cmath>

#include "engine/sizes/size_grid.h"

namespace perfcal::engine {

Strata::Strata(const std::vector<SizeRange>& ranges) : least_log_volume_(0), log_span_(0) {
    constexpr int drawn = 512;
    for (const auto& range : ranges) {
        least_log_volume_ += std::log(range.from);
        log_span_ += std::log(range.to) - std::log(range.from);
    }
    for (int i = 0; i < drawn; ++i) positions_.push_back(position(volume(nth_scattered(ranges, i))));
    std::ranges::sort(positions_);
}

double Strata::position(double volume) const {
    return log_span_ > 0 ? std::clamp((std::log(volume) - least_log_volume_) / log_span_, 0.0, 1.0) : 1;
}

size_t Strata::of(double volume) const {
    return std::min(static_cast<size_t>(position(volume) * count), count - 1);
}

double Strata::share(size_t stratum, double top) const {
    const auto start_of = [&](size_t index) {
        return std::ranges::partition_point(positions_, [&](double each) {
            return index == count || each * count < static_cast<double>(index);
        });
    };
    const auto end = std::min(start_of(stratum + 1), std::ranges::upper_bound(positions_, position(top)));
    return static_cast<double>(std::max<ptrdiff_t>(end - start_of(stratum), 0)) /
           static_cast<double>(positions_.size());
}

}  // namespace perfcal::engine
