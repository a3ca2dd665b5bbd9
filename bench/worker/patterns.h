#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

#include "core/call.h"

namespace perfcal {

/// What a buffer is filled with. Each value is a hash of the seed and its full 64-bit position, so any
/// slice can be made on its own, and an address that wraps at 4 GiB shows.
struct Pattern {
    enum class Kind {
        input,   ///< reals in [-1, 1] with full mantissas; integers from 0 to 99
        guard,   ///< ordinary values, so that a stray `y[i] += x[i]` changes them, as it would not a NaN
        poison,  ///< marks an element as unwritten: a signalling NaN, which arithmetic would change
        bytes,   ///< random bits
        inverted_bytes,  ///< differs from `bytes` everywhere
        in_range,        ///< spread evenly over `range`, with both its ends
        wide,            ///< integers of that `width`, with its least and greatest among them
    };

    Kind kind = Kind::input;
    ElementType type = ElementType::u8;
    uint64_t seed = 0;
    std::pair<double, double> range;
    IntegerWidth width;
    size_t rows = 1;     ///< of a column-major matrix of reals,
    float diagonal = 0;  ///< and what is added to its diagonal

    /// The others are made only on the host.
    bool can_be_made_on_device() const {
        return kind != Kind::in_range && kind != Kind::wide && (diagonal == 0 || !is_small_float(type));
    }

    /// Writes the slice that starts `offset` bytes into the buffer; `offset` is a multiple of 8.
    void fill(std::span<std::byte> slice, size_t offset) const;

    /// Shows such a slice in pieces that stay in cache, each with its offset.
    void for_pieces(size_t offset, size_t length,
                    const std::function<void(std::span<const std::byte>, size_t)>& look) const;
};

template <class T>
T element(const std::byte* data, size_t index) {
    T value;
    std::memcpy(&value, data + index * sizeof value, sizeof value);
    return value;
}

/// A well-mixed function of both numbers.
uint64_t mix(uint64_t seed, uint64_t index);

/// Of a complex element, its first component.
bool is_poison(ElementType type, const std::byte* element);

/// A hash in which any one changed word shows, and more but for a chance of one in 2^64.
uint64_t digest_of(std::span<const std::byte> data);
uint64_t digest_of(const Pattern& pattern, size_t bytes);

}  // namespace perfcal
