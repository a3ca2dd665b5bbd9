#include "formats/numbers.h"

#include <map>

#include "core/text.h"

namespace perfcal {
namespace {

constexpr std::string_view digits = "0123456789";

/// One to three digits, then groups of three, each after the same mark.
bool is_grouped(std::string_view whole) {
    const size_t first = whole.find_first_not_of(digits);
    if (first < 1 || first > 3 || whole[0] == '0' || (whole.size() - first) % 4 != 0) return false;
    if (std::string_view(",. '").find(whole[first]) == std::string_view::npos) return false;
    for (size_t at = first; at < whole.size(); at += 4) {
        if (whole[at] != whole[first] ||
            whole.substr(at + 1, 3).find_first_not_of(digits) != std::string_view::npos)
            return false;
    }
    return true;
}

}  // namespace

std::optional<double> microseconds_in(std::string_view unit) {
    static const std::map<std::string_view, double> units{{"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s", 1e6}};
    return units.contains(unit) ? std::optional(units.at(unit)) : std::nullopt;
}

std::optional<double> parse_number(std::string_view text, char decimal_mark) {
    if (text.starts_with('+')) text.remove_prefix(1);
    if (decimal_mark == '.' || text.find('.') == std::string_view::npos) {
        if (const auto plain = parse_plain(text)) return plain;
    }
    std::string spaced(text);
    for (const char* no_break_space : {"\u00a0", "\u202f"}) spaced = replace_all(spaced, no_break_space, " ");
    const size_t mark = spaced.find(decimal_mark);
    std::string number = spaced.substr(0, mark);
    if (is_grouped(number))
        std::erase_if(number, [](char c) { return digits.find(c) == std::string_view::npos; });
    if (number.find('.') != std::string::npos) return std::nullopt;
    if (mark != std::string::npos) number.append(".").append(spaced, mark + 1);
    return parse_plain(number);
}

bool is_any_number(std::string_view text) {
    return parse_number(text, '.') || parse_number(text, ',');
}

std::optional<char> unambiguous_mark(std::string_view text) {
    if (text.find_first_of(".,") == std::string_view::npos) return std::nullopt;
    const bool with_point = parse_number(text, '.').has_value();
    if (with_point == parse_number(text, ',').has_value()) return std::nullopt;
    return with_point ? '.' : ',';
}

}  // namespace perfcal
