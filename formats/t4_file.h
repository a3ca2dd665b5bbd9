#pragma once

#include <ostream>

#include "core/records.h"

namespace perfcal {

/// Writes one result for each configuration among the evaluations, which are of one variant on one device at
/// one size, in the T4 format that Kernel Tuner and KTT share. Returns how many.
size_t write_t4(std::ostream& out, const SeriesRecord& record,
                const std::vector<EvaluationRecord>& evaluations);

}  // namespace perfcal
