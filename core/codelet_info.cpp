#include "core/codelet_info.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace perfcal {
std::vector<std::string> CodeletInfo::size_names() const {
    std::vector<std::string> result;
    for (const auto& size : sizes) result.push_back(size.name);
    return result;
}

bool CodeletInfo::goes_beyond(const Sizes& values) const {
    return volume(largest_sizes()) > volume(values);
}

Sizes CodeletInfo::largest_sizes() const {
    Sizes result;
    for (const auto& size : sizes) result.push_back(size.to);
    return result;
}

std::optional<Sizes> CodeletInfo::in_order(const std::vector<std::string>& names,
                                           std::span<const int64_t> values) const {
    if (names.size() != sizes.size()) return std::nullopt;
    Sizes result;
    for (const auto& size : sizes) {
        const auto place = place_of_name(names, size.name);
        if (!place) return std::nullopt;
        result.push_back(values[*place]);
    }
    return result;
}

std::string CodeletInfo::describe(const Sizes& values) const {
    std::vector<std::string> parts;
    for (size_t i = 0; i < values.size(); ++i) {
        parts.push_back(fmt::format("{}={}", sizes.at(i).name, values[i]));
    }
    return join(parts, " ");
}

double volume(const Sizes& sizes) {
    double product = 1;
    for (const int64_t size : sizes) product *= static_cast<double>(size);
    return product;
}

}  // namespace perfcal
