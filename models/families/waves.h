#pragma once

#include "models/families/gaussian_process.h"

namespace perfcal {

/// Searches what a process has failed to explain for the sawtooth of tiles dealt to a fixed number of units,
/// such as a GPU's multiprocessors. Returns the features of the best such number; none if chance would do as
/// well.
std::vector<Feature> find_waves(const Observations& observations,
                                const std::vector<GaussianProcess::LeaveOneOut>& leave_one_out);

}  // namespace perfcal
