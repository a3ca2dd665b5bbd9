#pragma once

#include <map>
#include <memory>

#include "core/measurement.h"
#include "models/families/piecewise.h"
#include "models/families/regression.h"
#include "models/table/time_table.h"

namespace perfcal {

/// From the simplest to the richest.
enum class Family { power_law, power_law_offset, multiple_regression, piecewise, history, learned };
constexpr auto names(Family /*tag*/) {
    return std::array{"power_law", "power_law_offset", "multiple_regression",
                      "piecewise", "history",          "learned"};
}

/// Relative errors at sizes that a fit had not seen.
struct Accuracy {
    double median = 0;
    double p90 = 0;
    double mean = 0;
};

/// One family's fit to a series.
struct FamilyFit {
    Family family = Family::history;
    std::string formula;
    std::optional<Accuracy> error;  ///< cross-validated; nothing if there are too few points
};

/// How the points were verified, from one volume up to the next range's.
struct CheckedRange {
    double from = 0;
    Verification verification = Verification::none;
};

/// How a table came about.
struct ModelReport {
    FamilyFit chosen;
    std::vector<FamilyFit> contenders;  ///< the chosen one among them
    std::vector<Breakpoint> breakpoints;
    std::vector<Sizes> outliers;       ///< measured, and not believed
    std::vector<CheckedRange> checks;  ///< the first is from 0
    uint8_t doubts = 0;                ///< the points' tags, if they are too many to pass over

    Verification verification_at(double volume) const {
        Verification found = Verification::none;
        for (const auto& range : checks) found = range.from <= volume ? range.verification : found;
        return found;
    }
};

struct Model {
    TimeTable table;
    ModelReport report;
    std::shared_ptr<const Regression>
        regression;  ///< what the table stands for, kept for the benchmark that compares them
};

}  // namespace perfcal
