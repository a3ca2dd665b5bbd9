#include "core/tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace perfcal {

double numeric_value(const std::string& text) {
    return parse_plain(text).value_or(NAN);
}

std::string describe(const Configuration& configuration) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : configuration)
        parts.push_back(fmt::format("{}={}", name, shell_word(value)));
    return join(parts, " ");
}

size_t Tuning::place_of(std::span<const int64_t> sizes) const {
    for (size_t i = 0; i < exceptions.size(); ++i) {
        if (std::ranges::equal(exceptions[i].sizes, sizes)) return ranges.size() + i;
    }
    double product = 1;
    for (const int64_t size : sizes) product *= static_cast<double>(size);
    const auto next = std::ranges::upper_bound(ranges.begin() + 1, ranges.end(), product, {}, &Range::from);
    return static_cast<size_t>(next - ranges.begin()) - 1;
}

const Configuration& Tuning::at(std::span<const int64_t> sizes) const {
    const size_t place = place_of(sizes);
    return place < ranges.size() ? ranges[place].configuration
                                 : exceptions[place - ranges.size()].configuration;
}

std::vector<Configuration> Tuning::configurations() const {
    std::vector<Configuration> all;
    const auto add = [&](const auto& entry) {
        if (std::ranges::count(all, entry.configuration) == 0) all.push_back(entry.configuration);
    };
    std::ranges::for_each(ranges, add);
    std::ranges::for_each(exceptions, add);
    return all;
}

Configuration adapted_to(const Variant& variant, const Configuration& configuration) {
    Configuration adapted;
    for (const auto& [name, values] : variant.tunables) {
        adapted[name] = configuration.contains(name) ? configuration.at(name) : values.front();
    }
    return adapted;
}

Tuning adapted_to(const Variant& variant, Tuning tuning) {
    for (auto& range : tuning.ranges) range.configuration = adapted_to(variant, range.configuration);
    for (auto& exception : tuning.exceptions)
        exception.configuration = adapted_to(variant, exception.configuration);
    return tuning;
}

std::vector<std::pair<std::string, Configuration>> describe(const Tuning& tuning,
                                                            const CodeletInfo& codelet) {
    std::vector<std::pair<std::string, Configuration>> rows;
    const auto& ranges = tuning.ranges;
    for (size_t i = 0; i < ranges.size(); ++i) {
        const std::string sizes = fmt::format(
            "{}{}{}", i > 0 ? fmt::format("{:.0f} <= ", ranges[i].from) : "", join(codelet.size_names(), "*"),
            i + 1 < ranges.size() ? fmt::format(" < {:.0f}", ranges[i + 1].from) : "");
        rows.emplace_back(ranges.size() > 1           ? sizes
                          : tuning.exceptions.empty() ? "all sizes"
                                                      : "other sizes",
                          ranges[i].configuration);
    }
    for (const auto& [sizes, configuration] : tuning.exceptions)
        rows.emplace_back(codelet.describe(sizes), configuration);
    return rows;
}

}  // namespace perfcal
