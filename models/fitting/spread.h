#pragma once

#include "models/families/observations.h"

namespace perfcal {

/// How far a new measurement may lie from a model, nine times in ten, as a logarithm.
///
/// It is the size of the cross-validated errors nearby, times the factor with which that would have held nine
/// in ten of those errors.
class Spread {
public:
    /// In `errors`, which may be none, each `log_time` is a cross-validated error.
    Spread(const CodeletInfo& codelet, const Observations& errors, const Observations& observations);

    double at(const Location& location) const;

    /// For a size that was itself measured. `disagreement` is that of repeated visits, or 0.
    double when_measured(double nearby, double disagreement) const;

private:
    /// The typical error around a place, given in octaves, without the error at `left_out`.
    double scale_at(const Location& octaves, size_t left_out) const;

    /// The distance to the nearest observation that is not at the place itself.
    double gap_at(const Location& octaves) const;

    std::vector<Location> places_;  ///< of the errors, in octaves
    std::vector<double> errors_;
    std::vector<Location> observed_;  ///< in octaves
    double least_ = 0;
    double mean_error_ = 0;
    double usual_gap_ = 0;
    double factor_ = 0;
};

}  // namespace perfcal
