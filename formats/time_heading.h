#pragma once

#include <optional>
#include <string>

namespace perfcal {

/// The microseconds in one unit of a column, if its heading names a time and its unit: "time_us", "Time
/// (sec)", "runtime_ms", "seconds", "ns/op". A rate, such as "GB/s", is none.
std::optional<double> time_unit_of(const std::string& heading);

/// Whether it is just "time" and a unit. Beside such a column, others such as "duration_ms" are sizes.
bool is_plain_time(const std::string& heading);

/// "time" or "times"
bool is_time_without_unit(const std::string& heading);

}  // namespace perfcal
