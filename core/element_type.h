#pragma once

#include <cstddef>
#include <cstdint>

#include "core/names.h"

namespace perfcal {

enum class ElementType { f32, f64, i8, u8, i16, u16, i32, u32, i64, u64 };
constexpr auto names(ElementType /*tag*/) {
    return std::array{"f32", "f64", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"};
}

/// Calls `visit` with a zero of the C++ type that `type` names.
template <class Visitor>
constexpr auto with_type(ElementType type, Visitor&& visit) {
    switch (type) {
        case ElementType::f32: return visit(float{});
        case ElementType::f64: return visit(double{});
        case ElementType::i8: return visit(int8_t{});
        case ElementType::u8: return visit(uint8_t{});
        case ElementType::i16: return visit(int16_t{});
        case ElementType::u16: return visit(uint16_t{});
        case ElementType::i32: return visit(int32_t{});
        case ElementType::u32: return visit(uint32_t{});
        case ElementType::i64: return visit(int64_t{});
        case ElementType::u64: break;
    }
    return visit(uint64_t{});
}

constexpr size_t size_of(ElementType type) {
    return with_type(type, [](auto zero) { return sizeof zero; });
}

constexpr bool is_real(ElementType type) {
    return type == ElementType::f32 || type == ElementType::f64;
}

}  // namespace perfcal
