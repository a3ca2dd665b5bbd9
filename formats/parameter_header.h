#pragma once

#include <ostream>

#include "core/records.h"

namespace perfcal {

/// A header for C99 and C++ that needs no library. For each record it has a structure with a field for each
/// tunable, and a function that gives those for any sizes. Returns the functions' names.
std::vector<std::string> write_parameter_header(std::ostream& out, const std::vector<SeriesRecord>& records);

}  // namespace perfcal
