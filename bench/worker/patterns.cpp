#include "bench/worker/patterns.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>

#include "bench/worker/parallel.h"
#include "core/units.h"

// Hashing multiplies 64-bit numbers, which only AVX-512 does eight at a time.
#if defined(__x86_64__) && !defined(__clang__)
#define ALSO_FOR_AVX512 [[gnu::target_clones("arch=x86-64-v4", "default"), gnu::flatten]]
#else
#define ALSO_FOR_AVX512
#endif

namespace perfcal {
namespace {

template <class T>
T poison() {
    if constexpr (std::is_same_v<T, float>) {
        return std::bit_cast<float>(0x7fa5'a5a5U);
    } else if constexpr (std::is_same_v<T, double>) {
        return std::bit_cast<double>(0x7ff5'a5a5'a5a5'a5a5ULL);
    } else if constexpr (std::is_class_v<T>) {
        // Arithmetic gives a NaN of all ones and no sign, or one with the fraction's top bit.
        return T::from_bits(T::sign_bit | std::min(T::overflow + 1, T::all_ones));
    } else {
        return static_cast<T>(0xa5a5'a5a5'a5a5'a5a5ULL);
    }
}

template <class T>
T input(uint64_t bits) {
    if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(static_cast<int64_t>(bits)) * static_cast<T>(0x1p-63);
    } else if constexpr (std::is_class_v<T>) {
        return T(input<float>(bits));
    } else {
        return static_cast<T>((bits >> 32) * 100 >> 32);
    }
}

template <class T>
T in_range(uint64_t bits, const std::pair<double, double>& range) {
    const auto [least, greatest] = range;
    if constexpr (!std::is_integral_v<T>) {
        const double share = static_cast<double>(bits >> 11) * 0x1p-53;
        return static_cast<T>(std::clamp((1 - share) * least + share * greatest, least, greatest));
    } else {
        // A 64-bit type's greatest value has been rounded up, out of the type.
        const auto whole = [](double value) {
            constexpr T most = std::numeric_limits<T>::max();
            return static_cast<uint64_t>(value >= static_cast<double>(most) ? most : static_cast<T>(value));
        };
        const uint64_t count = whole(greatest) - whole(least) + 1;
        return static_cast<T>(whole(least) + (count == 0 ? bits : bits % count));
    }
}

template <class T>
T wide(uint64_t bits, IntegerWidth width) {
    // One in sixteen is an edge: no bit, every bit, the top one, or all but that.
    constexpr std::array<uint64_t, 4> edges{0, ~0ULL, 1ULL << 63, ~0ULL >> 1};
    if (const uint64_t lot = mix(bits, 0) % 64; lot < edges.size()) bits = edges.at(lot);
    const int shift = 64 - width.bits;
    using Whole = std::conditional_t<std::is_integral_v<T>, T, int8_t>;  // no real is ever wide
    return static_cast<T>(width.is_signed ? static_cast<Whole>(static_cast<int64_t>(bits) >> shift)
                                          : static_cast<Whole>(bits >> shift));
}

template <class T>
T guard(uint64_t bits) {
    // Never zero, which is what stray writes most often store.
    return static_cast<T>(input<T>(bits) + 3);
}

template <class T, class Maker>
ALSO_FOR_AVX512 void generate(std::span<std::byte> slice, size_t offset, Maker make) {
    const size_t first = offset / sizeof(T);
    const size_t count = slice.size() / sizeof(T);
    for (size_t i = 0; i < count; ++i) {
        const T value = make(first + i);
        std::memcpy(&slice[i * sizeof(T)], &value, sizeof(T));
    }
    const T last = make(first + count);
    std::memcpy(slice.data() + count * sizeof(T), &last, slice.size() % sizeof(T));
}

/// Its share of the buffer's digest.
ALSO_FOR_AVX512 uint64_t digest_slice(std::span<const std::byte> slice, size_t offset) {
    uint64_t sum = 0;
    uint64_t word = 0;
    const size_t words = slice.size() / sizeof word;
    for (size_t i = 0; i < words; ++i) {
        std::memcpy(&word, &slice[i * sizeof word], sizeof word);
        sum ^= mix(word, offset / sizeof word + i);
    }
    const auto rest = slice.subspan(words * sizeof word);
    if (rest.empty()) return sum;
    word = 0;
    std::memcpy(&word, rest.data(), rest.size());
    return sum ^ mix(word, offset / sizeof word + words);
}

template <class T>
void add_to_diagonal(std::span<std::byte> slice, size_t offset, size_t rows, float added) {
    const size_t first = offset / sizeof(T);
    const size_t end = std::min(first + slice.size() / sizeof(T), rows * rows);
    for (size_t i = (first + rows) / (rows + 1) * (rows + 1); i < end; i += rows + 1) {
        const auto sum = static_cast<T>(element<T>(slice.data(), i - first) + added);
        std::memcpy(&slice[(i - first) * sizeof(T)], &sum, sizeof sum);
    }
}

}  // namespace

uint64_t mix(uint64_t seed, uint64_t index) {
    // The SplitMix64 generator, read at any position.
    uint64_t bits = seed + (index + 1) * 0x9e37'79b9'7f4a'7c15ULL;
    bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11ebULL;
    return bits ^ (bits >> 31);
}

void Pattern::fill(std::span<std::byte> slice, size_t offset) const {
    const uint64_t key = seed;  // a local, which the stores below cannot alias
    if (kind == Kind::bytes || kind == Kind::inverted_bytes) {
        const uint64_t flip = kind == Kind::bytes ? 0 : ~0ULL;
        return generate<uint64_t>(slice, offset, [=](size_t i) { return mix(key, i) ^ flip; });
    }
    with_type(type, [&](auto zero) {
        using T = decltype(zero);
        if (kind == Kind::input) {
            generate<T>(slice, offset, [=](size_t i) { return input<T>(mix(key, i)); });
        } else if (kind == Kind::in_range) {
            generate<T>(slice, offset,
                        [key, ends = range](size_t i) { return in_range<T>(mix(key, i), ends); });
        } else if (kind == Kind::wide) {
            generate<T>(slice, offset, [key, bits = width](size_t i) { return wide<T>(mix(key, i), bits); });
        } else if (kind == Kind::guard) {
            generate<T>(slice, offset, [=](size_t i) { return guard<T>(mix(key, i)); });
        } else {
            generate<T>(slice, offset, [](size_t /*i*/) { return poison<T>(); });
        }
    });
    if (diagonal != 0)
        with_real_type(type,
                       [&](auto zero) { add_to_diagonal<decltype(zero)>(slice, offset, rows, diagonal); });
}

uint64_t digest_of(std::span<const std::byte> data) {
    std::atomic<uint64_t> sum = 0;
    for_slices(data.size(),
               [&](size_t at, size_t length) { sum ^= digest_slice(data.subspan(at, length), at); });
    return sum;
}

uint64_t digest_of(const Pattern& pattern, size_t bytes) {
    std::atomic<uint64_t> sum = 0;
    for_slices(bytes, [&](size_t offset, size_t length) {
        uint64_t own = 0;
        pattern.for_pieces(offset, length, [&](std::span<const std::byte> piece, size_t at) {
            own ^= digest_slice(piece, at);
        });
        sum ^= own;
    });
    return sum;
}

void Pattern::for_pieces(size_t offset, size_t length,
                         const std::function<void(std::span<const std::byte>, size_t)>& look) const {
    std::array<std::byte, 16 * kib> storage;
    for (size_t at = 0; at < length; at += storage.size()) {
        const std::span piece(storage.data(), std::min(storage.size(), length - at));
        fill(piece, offset + at);
        look(piece, offset + at);
    }
}

bool is_poison(ElementType type, const std::byte* element) {
    return with_type(type, [&](auto zero) {
        const auto bits = std::bit_cast<std::array<std::byte, sizeof zero>>(poison<decltype(zero)>());
        return std::memcmp(element, bits.data(), bits.size()) == 0;
    });
}

}  // namespace perfcal
