#pragma once

#include <optional>
#include <vector>

namespace perfcal {

/// One cell on one side of a comparison: a logarithm of its time for each process.
struct Replicates {
    std::vector<double> values;

    /// None, or one for each value: something that moves with the process and not with the cell's code.
    std::vector<double> companions;
};

/// A difference of logarithms, with the half-width of its interval.
struct Shift {
    double estimate = 0;
    double margin = 0;
    double deviation = 0;  ///< of one process, as this estimate sees it
};

struct Slope {
    double estimate = 0;
    double error = 0;  ///< its standard error
};

/// Of the values on the companions, within the sides; nothing if there are too few, or they do not vary.
std::optional<Slope> common_slope(const Replicates& before, const Replicates& after);

/// Up to three estimates, each best against another kind of noise: of the means, of the means without the
/// outer fifths, and of the means adjusted for the companions. The chance that any of their intervals lies
/// wholly above the true shift is at most `risk`, and so is that of one below. Needs two values a side.
std::vector<Shift> estimate_shift(const Replicates& before, const Replicates& after, double risk);

}  // namespace perfcal
