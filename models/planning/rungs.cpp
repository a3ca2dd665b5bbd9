#include "models/planning/rungs.h"

namespace perfcal {

Rungs::Rungs(const Sweep& sweep) {
    const auto& ladder = sweep.ladder;
    for (size_t i = 0; i < ladder.size(); ++i) {
        if (i == 0 || (ladder.size() - i) % 2 == 1) {
            main.push_back(ladder[i]);
        } else if (i > 1) {
            Sizes& sizes = between.emplace_back(ladder[i]);
            for (size_t axis = 0; axis < sizes.size(); ++axis) {
                const SizeRange& range = sweep.codelet().sizes[axis];
                sizes[axis] = std::max(
                    range.from, sizes[axis] - (1 + 2 * static_cast<int64_t>(axis)) * range.multiple_of);
            }
        }
    }
}

}  // namespace perfcal
