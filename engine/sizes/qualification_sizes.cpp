#include "engine/sizes/qualification_sizes.h"

#include "core/units.h"

namespace perfcal::engine {

QualificationSizes::QualificationSizes(const Sweep& sweep) {
    const auto& ramp = sweep.ramp;
    const CodeletInfo& codelet = sweep.codelet();
    negligible_bytes = std::min<double>(128 * kib, codelet.memory_at(codelet.largest_sizes()) / 1000);
    for (size_t i = 0; i < ramp.size(); ++i) {
        if (i == 1 && ramp.size() > 2) continue;  // the smallest, which is about the first
        if (i == 0 || (ramp.size() - i) % 2 == 1) {
            main.push_back(ramp[i]);
        } else if (codelet.memory_at(ramp[i]) >= negligible_bytes) {
            Sizes& sizes = between.emplace_back(ramp[i]);
            for (size_t axis = 0; axis < sizes.size(); ++axis) {
                const SizeRange& range = codelet.sizes[axis];
                sizes[axis] = std::max(
                    range.from, sizes[axis] - (1 + 2 * static_cast<int64_t>(axis)) * range.multiple_of);
            }
        }
    }
}

}  // namespace perfcal::engine
