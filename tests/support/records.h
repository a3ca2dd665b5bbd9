#pragma once

#include "core/records.h"

namespace perfcal::test {

/// A codelet with one size, `n`, that reads 4n bytes and writes 8n.
CodeletInfo streaming_codelet();

/// A verified cell whose samples all took `time_us`.
CellRecord timed_cell(const Sizes& sizes, double time_us, Clock clock = Clock::host,
                      Cache cache = Cache::warm);

/// A series of `streaming_codelet` from this host, with a time for each n.
SeriesResults timed_series(const std::string& device, const std::string& variant,
                           const std::map<int64_t, double>& times_us);

}  // namespace perfcal::test
