#include <gtest/gtest.h>

#include "core/element_type.h"

namespace perfcal {
namespace {

template <class T>
void expect_rounding_to_nearest_even() {
    for (int bits = 0; bits + 1 < T::overflow; ++bits) {
        const double low = T::from_bits(bits);
        const double high = T::from_bits(bits + 1);
        ASSERT_LT(low, high);
        ASSERT_EQ(T(low).bits, bits);
        ASSERT_EQ(T(-low).bits, bits | T::sign_bit);
        ASSERT_EQ(T((low + high) / 2).bits, bits + bits % 2);
        ASSERT_EQ(T(0.49 * low + 0.51 * high).bits, bits + 1);
    }
    EXPECT_TRUE(std::isnan(double{T(NAN)}));
    EXPECT_FALSE(std::isfinite(double{T(1e300)}));
}

TEST(SmallFloats, RoundToTheNearestEven) {
    expect_rounding_to_nearest_even<Half>();
    expect_rounding_to_nearest_even<Bfloat16>();
    expect_rounding_to_nearest_even<Float8E4M3>();
    expect_rounding_to_nearest_even<Float8E5M2>();
}

TEST(SmallFloats, HaveThePublishedRanges) {
    EXPECT_EQ(Half(1).bits, 0x3c00);
    EXPECT_EQ(Bfloat16(-2).bits, 0xc000);
    EXPECT_EQ(limits_of(ElementType::f16).second, 65504);
    EXPECT_EQ(limits_of(ElementType::f8e4m3).second, 448);
    EXPECT_EQ(limits_of(ElementType::f8e5m2).first, -57344);
    EXPECT_EQ(double{Half::from_bits(1)}, 0x1p-24);
    EXPECT_EQ(double{Float8E4M3::from_bits(1)}, 0x1p-9);
}

}  // namespace
}  // namespace perfcal
