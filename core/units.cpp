#include "core/units.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "core/error.h"
#include "core/expression.h"
#include "core/text.h"

namespace perfcal {
namespace {

/// The leading number times the unit that follows it; NaN if either is not understood.
double parse_quantity(std::string_view text, const std::map<std::string, double>& units) {
    const std::string clean = lower_case(trim(text));
    double number = 0;
    const auto [rest, error] = std::from_chars(clean.data(), clean.data() + clean.size(), number);
    const auto unit = units.find(trim(rest));
    return error == std::errc{} && unit != units.end() ? number * unit->second : NAN;
}

double parse_seconds(std::string_view text) {
    return parse_quantity(text, {{"", 1},
                                 {"us", 1e-6},
                                 {"ms", 1e-3},
                                 {"s", 1},
                                 {"sec", 1},
                                 {"m", 60},
                                 {"min", 60},
                                 {"h", 3600},
                                 {"d", 86400}});
}

}  // namespace

double parse_delay(std::string_view text) {
    if (parse_seconds(text) == 0) return 0;
    if (parse_quantity(text, {{"", 1}}) > 0)
        throw Error("'{0}' needs a unit, as in {0}us, {0}ms, {0}s or {0}d", text);
    return parse_duration(text);
}

double parse_duration(std::string_view text) {
    const double seconds = parse_seconds(text);
    if (!std::isfinite(seconds) || seconds <= 0) {
        throw Error("'{}' is not a duration; write one such as 500ms, 45s, 2m or 1h", text);
    }
    return seconds;
}

int64_t parse_size(std::string_view text) {
    static const std::map<std::string, double> units{{"", 1}, {"kib", kib}, {"mib", mib}, {"gib", gib}};
    const size_t caret = text.find('^');
    const double value = caret == std::string_view::npos
                             ? parse_quantity(text, units)
                             : std::pow(parse_quantity(text.substr(0, caret), units),
                                        parse_quantity(text.substr(caret + 1), units));
    if (!std::isfinite(value) || value < 1 || value > largest_exact || value != std::floor(value)) {
        throw Error(
            "'{}' is not a size; write a whole number from 1 to 2^53, such as 960, 1e6, 2^20 or 64MiB", text);
    }
    return static_cast<int64_t>(value);
}

double parse_share(std::string_view text) {
    const double share = parse_quantity(text, {{"", 1}, {"%", 0.01}});
    if (!std::isfinite(share) || share <= 0 || share >= 1)
        throw Error("'{}' is not a share; write one such as 2% or 0.02", text);
    return share;
}

std::string format_number(double value) {
    const int whole_digits = value > 0 ? static_cast<int>(std::floor(std::log10(value * 1.0005))) + 1 : 3;
    return fmt::format("{:.{}f}", value, std::clamp(3 - whole_digits, 0, 6));
}

std::string format_time(double microseconds) {
    if (microseconds < 0.9995) return format_number(microseconds * 1e3) + " ns";
    if (microseconds < 999.5) return format_number(microseconds) + " us";
    if (microseconds < 999.5e3) return format_number(microseconds / 1e3) + " ms";
    return format_number(microseconds / 1e6) + " s";
}

std::string format_bytes(double bytes) {
    for (const char* unit : {"B", "KiB", "MiB", "GiB"}) {
        if (bytes < 1024) return fmt::format("{:.4g} {}", std::round(bytes * 10) / 10, unit);
        bytes /= 1024;
    }
    return fmt::format("{:.3g} TiB", bytes);
}

std::string percent(double share) {
    return fmt::format("{:.1f}%", 100 * share);
}

std::string signed_percent(double share) {
    return fmt::format("{:+.{}f}%", 100 * share, std::abs(share) < 1 ? 1 : 0);
}

}  // namespace perfcal
