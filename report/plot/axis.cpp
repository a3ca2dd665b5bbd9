#include "report/plot/axis.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/units.h"

namespace perfcal {
namespace {

using Values = std::vector<double>;

/// Each of `factors` times every `stride`th power of the base.
Values powers(double low, double high, double base, int stride, const Values& factors) {
    Values values;
    const auto first = static_cast<int>(std::floor(std::log(low) / std::log(base) / stride)) * stride;
    for (int exponent = first; std::pow(base, exponent) <= high; exponent += stride) {
        for (const double factor : factors) {
            const double value = factor * std::pow(base, exponent);
            if (value >= low && value <= high) values.push_back(value);
        }
    }
    return values;
}

Values steps(double low, double high, double least_step, size_t most) {
    const double wanted = std::max(least_step, (high - low) / static_cast<double>(most));
    const double step = powers(wanted, 10 * wanted, 10, 1, {1, 2, 5}).front();
    Values values;
    for (double i = std::ceil(low / step); i * step <= high; ++i) values.push_back(i * step + 0.0);
    return values;
}

Values round_values(double low, double high, Unit unit, size_t most) {
    if (unit == Unit::count) return steps(low, high, 1, most);
    const double base = unit == Unit::bytes || unit == Unit::ratio ? 2 : 10;
    Values values = powers(low, high, base, 1, base == 10 ? Values{1, 2, 5} : Values{1});
    if (values.size() < 3) return steps(low, high, 0, most);
    for (int stride = 1; values.size() > most; ++stride) values = powers(low, high, base, stride, {1});
    return values;
}

/// In the largest of the units, each a thousand times the last, that leaves it 1 or more.
std::string in_thousands(double value, const std::vector<const char*>& units) {
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
    return fmt::format("{:.4g}{}", value, units[unit]);
}

}  // namespace

bool Axis::can_show(double value) const {
    return std::isfinite(value) && (unit_ == Unit::count || value > 0);
}

void Axis::include(double value) {
    if (!can_show(value)) return;
    low_ = std::min(low_, scaled(value));
    high_ = std::max(high_, scaled(value));
}

std::pair<double, double> Axis::ends() const {
    if (low_ > high_) return {0, 1};
    const double margin = std::max(0.04 * (high_ - low_), unit_ == Unit::count ? 0.5 : 0.04);
    return {low_ - margin, high_ + margin};
}

double Axis::place(double value) const {
    const auto [low, high] = ends();
    if (!can_show(value)) return value > 0 ? 1 : 0;
    return std::clamp((scaled(value) - low) / (high - low), 0.0, 1.0);
}

std::vector<Axis::Tick> Axis::ticks(size_t most) const {
    auto [low, high] = ends();
    if (unit_ != Unit::count) std::tie(low, high) = std::pair(std::exp(low), std::exp(high));
    std::vector<Tick> all;
    if (!can_show(low) || !can_show(high)) return all;
    for (const double value : round_values(low, high, unit_, most))
        all.push_back({place(value), label_of(value)});
    return all;
}

std::string Axis::label_of(double value) const {
    if (unit_ == Unit::bytes) return format_bytes(value);
    if (unit_ == Unit::microseconds) return in_thousands(value * 1000, {" ns", " us", " ms", " s"});
    if (unit_ == Unit::ratio) return fmt::format("{:.3g}x", value);
    return in_thousands(value, {"", "k", "M", "G", "T"});
}

}  // namespace perfcal
