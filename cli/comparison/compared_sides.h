#pragma once

#include "cli/commands/commands.h"
#include "cli/comparison/sides.h"
#include "models/comparison/fleets.h"

namespace perfcal {

/// Two sides of stored runs, of one machine each or of fleets, and their comparison.
class ComparedSides {
public:
    /// Throws `Error` for a side, codelet or device that means nothing.
    ComparedSides(const CommonOptions& common, const CompareOptions& options);
    ComparedSides(const ComparedSides&) = delete;
    ComparedSides& operator=(const ComparedSides&) = delete;

    RunComparison comparison;

private:
    RunSet before_;
    RunSet after_;
};

}  // namespace perfcal
