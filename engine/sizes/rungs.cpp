#include "engine/sizes/rungs.h"

#include "core/units.h"

namespace perfcal {

Rungs::Rungs(const Sweep& sweep) {
    const auto& ladder = sweep.ladder;
    const CodeletInfo& codelet = sweep.codelet();
    negligible_bytes = std::min<double>(128 * kib, codelet.memory_at(codelet.largest_sizes()) / 1000);
    for (size_t i = 0; i < ladder.size(); ++i) {
        if (i == 1 && ladder.size() > 2) continue;  // the smallest, which is about the first
        if (i == 0 || (ladder.size() - i) % 2 == 1) {
            main.push_back(ladder[i]);
        } else if (codelet.memory_at(ladder[i]) >= negligible_bytes) {
            Sizes& sizes = between.emplace_back(ladder[i]);
            for (size_t axis = 0; axis < sizes.size(); ++axis) {
                const SizeRange& range = codelet.sizes[axis];
                sizes[axis] = std::max(
                    range.from, sizes[axis] - (1 + 2 * static_cast<int64_t>(axis)) * range.multiple_of);
            }
        }
    }
}

}  // namespace perfcal
