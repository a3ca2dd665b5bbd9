#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfcal {

inline constexpr int64_t kib = 1024;
inline constexpr int64_t mib = 1024 * kib;
inline constexpr int64_t gib = 1024 * mib;

/// Seconds in "45s", "2m", "1.5h", "500ms" or a bare number. Throws `Error`.
double parse_duration(std::string_view text);

/// The same for a time that may be zero, and that otherwise needs its unit.
double parse_delay(std::string_view text);

/// A positive whole number written as "960", "1e6", "2^20" or "64MiB". Throws `Error`.
int64_t parse_size(std::string_view text);

/// A share between 0 and 1, written as "2%" or "0.02". Throws `Error`.
double parse_share(std::string_view text);

/// Three significant digits and no exponent.
std::string format_number(double value);
std::string format_time(double microseconds);
std::string format_bytes(double bytes);

/// 0.0123 is "1.2%", and "+1.2%".
std::string percent(double share);
std::string signed_percent(double share);

}  // namespace perfcal
