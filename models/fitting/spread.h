#pragma once

#include "models/families/observations.h"

namespace perfcal {

/// How far a new measurement may lie from a model, nine times in ten, as a logarithm.
///
/// It is the size of the cross-validated errors nearby, times the factor with which that would have held nine
/// in ten of those errors.
class Spread {
public:
    /// `errors` has each observation's cross-validated error, or none.
    Spread(const CodeletInfo& codelet, const Observations& observations, const std::vector<double>& errors);

    /// Where the model gives `time_us`.
    double at(const Location& location, double time_us) const;

    /// For a size that was itself measured. `disagreement` is that of repeated visits, or 0.
    double when_measured(double time_us, double nearby, double disagreement) const;

private:
    /// How far times move from one process to the next, which the times of one process cannot show.
    double least_at(double time_us) const;

    /// The typical error around a place, given in octaves, without the error at `left_out`.
    double scale_at(const Location& octaves, size_t left_out) const;

    /// The mean distance to so many nearest observations that are not at the place itself.
    double gap_at(const Location& octaves, size_t neighbours) const;

    /// How many times larger errors are where sizes lie so far apart. Costly sizes are few, and the errors
    /// nearest to them are those of cheap ones.
    double sparseness(double spacing) const;

    double least_for_link_;           ///< 0 for a kernel
    std::vector<Location> places_;    ///< of the errors, in octaves
    std::vector<double> errors_;      ///< each over its sparseness
    std::vector<Location> observed_;  ///< in octaves
    double mean_error_ = 0;
    double usual_gap_ = 0;
    double usual_spacing_ = 0;
    double factor_ = 0;
    double unseen_ = 0;
};

}  // namespace perfcal
