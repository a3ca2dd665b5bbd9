#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace perfcal {

/// An enum that is shown or stored declares `constexpr auto names(Enum)`: its spellings, in order.
template <class Enum>
concept NamedEnum = requires(Enum value) {
    names(value);
};

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
    return names(value).at(static_cast<size_t>(value));
}

template <NamedEnum Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
    constexpr auto spellings = names(Enum{});
    for (size_t i = 0; i < spellings.size(); ++i) {
        if (name == spellings[i]) return static_cast<Enum>(i);
    }
    return std::nullopt;
}

}  // namespace perfcal
