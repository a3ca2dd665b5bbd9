#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "core/error.h"
#include "core/names.h"

/// Enums travel by name, so that stored and printed JSON does not depend on their order.
template <perfcal::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum> {
    template <class Json>
    static void to_json(Json& out, Enum value) {
        out = perfcal::name_of(value);
    }
    template <class Json>
    static void from_json(const Json& in, Enum& value) {
        const auto name = in.template get<std::string>();
        const auto parsed = perfcal::from_name<Enum>(name);
        if (!parsed) throw perfcal::Error("unknown name '{}'", name);
        value = *parsed;
    }
};

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    template <class Json>
    static void to_json(Json& out, const std::optional<T>& value) {
        out = value ? Json(*value) : Json();
    }
    template <class Json>
    static void from_json(const Json& in, std::optional<T>& value) {
        value = in.is_null() ? std::nullopt : std::optional<T>(in.template get<T>());
    }
};

namespace perfcal {

/// Kernels and drivers may print any bytes; those that are not UTF-8 become U+FFFD.
template <class Json>
std::string json_text(const Json& value, int indent = -1) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace perfcal
