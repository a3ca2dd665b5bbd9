#pragma once

#include "core/tuning.h"
#include "formats/measurement_table.h"

namespace perfcal {

/// A Kernel Tuner cache, or a measurement CSV whose columns are tunables. The order of its rows and columns
/// makes no difference, and repeated rows give their median, unless one failed. Throws `Error` at the first
/// bad line.
RecordedSpace read_space(const std::filesystem::path& path, const CsvOptions& options);

}  // namespace perfcal
