#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "core/element_type.h"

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
    };

    Kind kind = Kind::input;
    ElementType type = ElementType::u8;
    uint64_t seed = 0;

    /// Writes the slice that starts `offset` bytes into the buffer; `offset` is a multiple of 8.
    void fill(std::span<std::byte> slice, size_t offset) const;

    /// Shows such a slice in pieces that stay in cache, each with its offset.
    void for_pieces(size_t offset, size_t length,
                    const std::function<void(std::span<const std::byte>, size_t)>& look) const;
};

/// A well-mixed function of both numbers.
uint64_t mix(uint64_t seed, uint64_t index);

bool is_poison(ElementType type, const std::byte* element);

/// A hash in which any one changed word shows, and more but for a chance of one in 2^64.
uint64_t digest_of(std::span<const std::byte> data);
uint64_t digest_of(const Pattern& pattern, size_t bytes);

}  // namespace perfcal
