#pragma once

#include "db/invocation.h"
#include "models/comparison/fleets.h"
#include "serve/query/sides.h"

namespace perfcal {

struct CompareOptions {
    std::string before;
    std::string after;
    std::vector<std::string> codelets;
    std::vector<std::string> devices;
};

/// Two sides of stored runs, of one machine each or of fleets, and their comparison.
class ComparedSides {
public:
    /// Throws `Error` for a side, codelet or device that means nothing.
    ComparedSides(const Invocation& invocation, const CompareOptions& options);
    ComparedSides(const ComparedSides&) = delete;
    ComparedSides& operator=(const ComparedSides&) = delete;

    RunComparison comparison;

private:
    RunSet before_;
    RunSet after_;
};

}  // namespace perfcal
