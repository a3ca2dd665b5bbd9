#pragma once

#include <optional>
#include <vector>

namespace perfcal {

/// One cell on one side of a comparison: a logarithm of its time for each process.
struct Replicates {
    std::vector<double> values;

    /// None, or one for each value: something that moves with the process and not with the cell's code.
    std::vector<double> covariates;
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
    double reach = 0;  ///< twice the covariates' deviation within a side
};

/// Of the values on the covariates, within the sides; nothing if there are too few, or they do not vary.
std::optional<Slope> common_slope(const Replicates& before, const Replicates& after);

// Each of these is best against another kind of noise. The chance that its interval lies wholly above the
// true shift is `risk`, and so is that of one below. They need two values a side.

Shift mean_shift(const Replicates& before, const Replicates& after, double risk);

/// Without the outer fifths.
Shift trimmed_shift(const Replicates& before, const Replicates& after, double risk);
double trimmed_mean(const std::vector<double>& values);

/// An analysis of covariance on the covariates; nothing if they have no slope.
std::optional<Shift> adjusted_shift(const Replicates& before, const Replicates& after, double risk);

/// From the differences within pairs of processes, without the outer fifths.
Shift paired_shift(const std::vector<double>& differences, double risk);

}  // namespace perfcal
