#pragma once

#include "models/families/observations.h"
#include "models/fitting/work.h"
#include "models/table/time_table.h"

namespace perfcal {

/// Where the observations lie, and how time grows beyond them: as the codelet's declared work does, or else
/// as the times suggest. `law_exponent` is that of a power law that fits them closely, or 0.
TimeTable::Range range_of(const Work& work, const Observations& observations, double law_exponent);

}  // namespace perfcal
