#include "core/records.h"

#include <algorithm>

namespace perfcal {

void SeriesResults::add(const CellRecord& cell) {
    if (const auto* measurement = std::get_if<Measurement>(&cell.result)) {
        for (const auto& timing : measurement->timings) {
            times.push_back({cell.sizes, timing.clock, timing.cache, measurement->verification,
                             summarise(timing), cell.process});
        }
    } else if (const auto* skip = std::get_if<Skipped>(&cell.result)) {
        skipped.emplace_back(cell.sizes, *skip);
    } else {
        failure = std::get<Failure>(cell.result);
        failed_at = cell.sizes;
    }
}

const std::pair<Sizes, Skipped>& SeriesResults::smallest_skip() const {
    return *std::ranges::min_element(skipped, {}, [](const auto& each) { return volume(each.first); });
}

}  // namespace perfcal
