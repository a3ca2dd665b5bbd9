#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/names.h"
#include "core/small_float.h"

namespace perfcal {

enum class ElementType {
    f32,
    f64,
    i8,
    u8,
    i16,
    u16,
    i32,
    u32,
    i64,
    u64,
    f16,
    bf16,
    f8e4m3,
    f8e5m2,
    c64,
    c128
};
constexpr auto names(ElementType /*tag*/) {
    return std::array{"f32", "f64", "i8",  "u8",   "i16",    "u16",    "i32", "u32",
                      "i64", "u64", "f16", "bf16", "f8e4m3", "f8e5m2", "c64", "c128"};
}

constexpr bool is_integer(ElementType type) {
    return type >= ElementType::i8 && type <= ElementType::u64;
}

constexpr bool is_small_float(ElementType type) {
    return type >= ElementType::f16 && type <= ElementType::f8e5m2;
}

constexpr bool is_complex(ElementType type) {
    return type == ElementType::c64 || type == ElementType::c128;
}

/// A complex number has two components, and any other is its own one.
constexpr ElementType component_of(ElementType type) {
    if (!is_complex(type)) return type;
    return type == ElementType::c64 ? ElementType::f32 : ElementType::f64;
}

/// Calls `visit` with a zero of the C++ type of a component, which is no integer.
template <class Visitor>
constexpr auto with_real_type(ElementType type, Visitor&& visit) {
    switch (component_of(type)) {
        case ElementType::f16: return visit(Half{});
        case ElementType::bf16: return visit(Bfloat16{});
        case ElementType::f8e4m3: return visit(Float8E4M3{});
        case ElementType::f8e5m2: return visit(Float8E5M2{});
        case ElementType::f32: return visit(float{});
        default: return visit(double{});
    }
}

/// The same for any type.
template <class Visitor>
constexpr auto with_type(ElementType type, Visitor&& visit) {
    switch (type) {
        case ElementType::i8: return visit(int8_t{});
        case ElementType::u8: return visit(uint8_t{});
        case ElementType::i16: return visit(int16_t{});
        case ElementType::u16: return visit(uint16_t{});
        case ElementType::i32: return visit(int32_t{});
        case ElementType::u32: return visit(uint32_t{});
        case ElementType::i64: return visit(int64_t{});
        case ElementType::u64: return visit(uint64_t{});
        default: return with_real_type(type, visit);
    }
}

constexpr size_t size_of(ElementType type) {
    return (is_complex(type) ? 2 : 1) * with_type(type, [](auto zero) { return sizeof zero; });
}

/// The least and the greatest finite value of a component.
inline std::pair<double, double> limits_of(ElementType type) {
    return with_type(type, []<class T>(T /*zero*/) -> std::pair<double, double> {
        if constexpr (std::is_class_v<T>) {
            return {-T::from_bits(T::overflow - 1), T::from_bits(T::overflow - 1)};
        } else {
            return {std::numeric_limits<T>::lowest(), static_cast<double>(std::numeric_limits<T>::max())};
        }
    });
}

}  // namespace perfcal
