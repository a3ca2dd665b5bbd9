#pragma once

#include "models/families/regression.h"
#include "models/fitting/spread.h"
#include "models/table/time_table.h"

namespace perfcal {

/// The served form of a regression, over the range of the observations that it was fitted to.
std::variant<Curves, Grid> tabulate(const Regression& regression, const Observations& observations,
                                    const Spread& spread);

}  // namespace perfcal
