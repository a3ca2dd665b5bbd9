#pragma once

#include "models/fitting/work.h"
#include "models/model.h"
#include "models/points.h"
#include "models/table/time_table.h"

namespace perfcal {

/// Raise it whenever a fit or a table's layout changes: stored models of other versions are not used.
inline constexpr int fit_version = 3;

enum class Effort {
    quick,    ///< without the learned family, for a model that should have been stored and is not
    bounded,  ///< learns from a few thousand sizes, so that a budget can allow for it
    full,
};

/// Fits every family that the points allow, and tabulates the one that predicts held-out points best. The
/// same points give the same model.
Model fit_model(const CodeletInfo& codelet, const Points& points, Effort effort = Effort::full,
                const Work& work = {});

/// About what a bounded fit takes on one core of a server, rounded up.
double expected_fit_seconds(size_t points, size_t dimensions);

/// Of errors in log time; needs one at least.
Accuracy accuracy_of(const std::vector<double>& errors);

}  // namespace perfcal
