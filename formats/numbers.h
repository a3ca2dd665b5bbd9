#pragma once

#include <optional>
#include <string_view>

namespace perfcal {

// Numbers as spreadsheets write them in any country: 1234.5, 1,234.5, 1.234,5, 1 234,5 or 1'234.5.

/// Nothing unless the text is a number with that decimal mark, and any thousands are properly grouped.
std::optional<double> parse_number(std::string_view text, char decimal_mark);

/// The decimal mark, if the text is a number with one of the two and not with the other.
std::optional<char> telltale_mark(std::string_view text);

}  // namespace perfcal
