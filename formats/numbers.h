#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perfcal {

// Numbers as spreadsheets write them in any country: 1234.5, 1,234.5, 1.234,5, 1 234,5 or 1'234.5.

/// Nothing unless the text is a number with that decimal mark, and any thousands are properly grouped.
std::optional<double> parse_number(std::string_view text, char decimal_mark);

/// With either decimal mark.
bool is_any_number(std::string_view text);

/// The decimal mark, if the text is a number with one of the two and not with the other.
std::optional<char> unambiguous_mark(std::string_view text);

/// As programs write them, with no thousands. Nothing unless all the text is one that fits the type.
template <class Integer = int64_t>
std::optional<Integer> parse_integer(std::string_view text, int base = 10) {
    Integer value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
    return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Whether a file's time can be a measurement. Some tools write 1e20 for a failure.
constexpr bool is_fair_time(double time_us) {
    return time_us >= 1e-9 && time_us <= 1e15;
}

/// Of "ns", "us", "ms" or "s".
std::optional<double> microseconds_in(std::string_view unit);

}  // namespace perfcal
