#pragma once

#include <vector>

#include "core/codelet_info.h"

namespace perfcal::engine {

/// Splits a codelet's sizes by volume into strata, within each of which they cost about the same.
class Strata {
public:
    static constexpr size_t count = 12;

    explicit Strata(const std::vector<SizeRange>& ranges);

    size_t of(double volume) const;

    /// How far along the ranges the volume is, from 0 to 1 on a log scale.
    double position(double volume) const;

    /// The share of all sizes, drawn evenly on log scales, that lie in the stratum and have no larger volume
    /// than `top`.
    double share(size_t stratum, double top) const;

private:
    double least_log_volume_;
    double log_span_;
    std::vector<double> positions_;  ///< of such sizes, rising
};

}  // namespace perfcal::engine
