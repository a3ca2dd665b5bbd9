#pragma once

#include <deque>

#include "models/comparison/comparison.h"

namespace perfcal {

/// One variant on one device, through every run that has it.
struct VariantHistory {
    struct Step {
        const RunSet* runs = nullptr;
        const SeriesResults* series = nullptr;
        SeriesChange change;            ///< from the step before; the first has no `before`
        std::vector<Difference> stack;  ///< the same
        std::vector<std::string> other_causes;
    };

    std::vector<Step> steps;
};

/// Each qualification by itself; other runs together while their label and stack stay the same.
std::vector<RunSet> group_runs(const std::vector<StoredRun>& runs, std::vector<SeriesResults> series);

/// The risk of a false change is that of one comparison, over all the steps. The result points into `sets`.
std::vector<VariantHistory> follow_series(const std::vector<RunSet>& sets);

}  // namespace perfcal
