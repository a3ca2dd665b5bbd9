#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace perfcal {

/// A real of 8 or 16 bits, laid out as IEEE 754 does. One without an infinity uses its top exponent for
/// numbers too, and has one NaN of each sign.
template <class Bits, int fraction_bits, bool has_infinity = true>
struct SmallFloat {
    static constexpr int sign_bit = 1 << (8 * sizeof(Bits) - 1);
    static constexpr int all_ones = sign_bit - 1;
    static constexpr int least_exponent = 2 - (sign_bit >> (fraction_bits + 1));

    /// The bits just above those of the greatest number.
    static constexpr int overflow = has_infinity ? all_ones >> fraction_bits << fraction_bits : all_ones;

    static constexpr double epsilon = 1.0 / (1 << fraction_bits);

    static SmallFloat from_bits(int pattern) { return std::bit_cast<SmallFloat>(static_cast<Bits>(pattern)); }

    SmallFloat() = default;

    /// Rounds to the nearest, and a tie to the even one.
    explicit SmallFloat(double value) {
        const int exponent =
            std::max(static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7ff) - 1023, least_exponent);
        const double steps =
            (exponent - least_exponent) * double{1 << fraction_bits} +
            std::nearbyint(std::abs(value) * power_of_two(fraction_bits - std::min(exponent, 1000)));
        const int magnitude =
            std::isnan(value) ? all_ones : static_cast<int>(std::min<double>(steps, overflow));
        bits = static_cast<Bits>(magnitude | (std::signbit(value) ? sign_bit : 0));
    }

    operator double() const {  // NOLINT(google-explicit-constructor): it widens, as a float does
        const int magnitude = bits & all_ones;
        const int scale = std::max((magnitude >> fraction_bits) - 1, 0);
        double value =
            (magnitude - (scale << fraction_bits)) * power_of_two(scale + least_exponent - fraction_bits);
        if (magnitude >= overflow) value = has_infinity && magnitude == overflow ? INFINITY : NAN;
        return (bits & sign_bit) != 0 ? -value : value;
    }

    Bits bits;

private:
    static double power_of_two(int exponent) {
        return std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52);
    }
};

using Half = SmallFloat<uint16_t, 10>;
using Bfloat16 = SmallFloat<uint16_t, 7>;
using Float8E4M3 = SmallFloat<uint8_t, 3, false>;
using Float8E5M2 = SmallFloat<uint8_t, 2>;

}  // namespace perfcal
