#include "bench/worker/comparison.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "bench/worker/patterns.h"

namespace perfcal {
namespace {

template <class T>
std::vector<T> filled(const Pattern& pattern, size_t count, size_t offset = 0) {
    std::vector<T> values(count);
    pattern.fill(std::as_writable_bytes(std::span(values)), offset);
    return values;
}

std::string complaint(float actual, float expected) {
    Comparison comparison(ElementType::f32);
    comparison.close(std::as_bytes(std::span(&actual, 1)), 0, reinterpret_cast<std::byte*>(&expected), 1e-3,
                     1e-6);
    return comparison.complaint();
}

TEST(Comparison, AppliesTheToleranceAndRejectsNan) {
    const float poison = filled<float>({Pattern::Kind::poison, ElementType::f32}, 1)[0];
    EXPECT_EQ(complaint(1000.5, 1000), "");
    EXPECT_EQ(complaint(INFINITY, INFINITY), "");
    EXPECT_EQ(complaint(1002, 1000), "is 1002, expected 1000");
    EXPECT_EQ(complaint(1, INFINITY), "is 1, expected inf");
    EXPECT_EQ(complaint(NAN, NAN), "is nan, expected nan");
    EXPECT_EQ(complaint(poison, 1), "is unwritten, expected 1");
    EXPECT_NE(complaint(poison + 1, poison + 1), "") << "both sides added to a write-only buffer";
}

TEST(Comparison, FindsTheFirstWrongElementWhicheverSliceComesFirst) {
    const std::array<int32_t, 2> actual{7, 8};
    const std::array<int32_t, 2> expected{7, 9};
    Comparison comparison(ElementType::i32);
    for (const size_t offset : {800, 400, 1200}) {
        comparison.exact(std::as_bytes(std::span(actual)), offset, std::as_bytes(std::span(expected)).data());
    }
    EXPECT_EQ(comparison.first_wrong(), 101);
    EXPECT_EQ(comparison.wrong_count(), 3);
}

TEST(Comparison, OneBadElementShowsWhereverItLies) {
    const auto expected = filled<float>({Pattern::Kind::input, ElementType::f32, 7}, 2500);
    for (const float bad : {NAN, INFINITY, 9.F}) {
        for (size_t at = 0; at < expected.size(); at += 17) {
            std::vector<float> actual = expected;
            actual[at] = bad;
            Comparison comparison(ElementType::f32);
            comparison.close(std::as_bytes(std::span(actual)), 0, std::as_bytes(std::span(expected)).data(),
                             1e-3, 0);
            ASSERT_EQ(std::pair(comparison.wrong_count(), comparison.first_wrong()), std::pair(1UL, at));
        }
    }
}

TEST(Patterns, InputsFillTheirRangeAndTheirMantissas) {
    const auto values = filled<float>({Pattern::Kind::input, ElementType::f32, 7}, 10'000);
    EXPECT_THAT(std::ranges::min(values), testing::AllOf(testing::Ge(-1), testing::Lt(-0.99)));
    EXPECT_THAT(std::ranges::max(values), testing::AllOf(testing::Le(1), testing::Gt(0.99)));
    const auto odd =
        std::ranges::count_if(values, [](float value) { return std::bit_cast<uint32_t>(value) % 2; });
    EXPECT_NEAR(odd, 5000, 300);
}

TEST(Patterns, SlicesAgreeAndNothingRepeatsAt4Gib) {
    const Pattern pattern{Pattern::Kind::bytes, ElementType::u8, 7};
    const auto whole = filled<uint8_t>(pattern, 100);
    EXPECT_EQ(filled<uint8_t>(pattern, 36, 64), std::vector(whole.begin() + 64, whole.end()));
    EXPECT_NE(filled<uint8_t>(pattern, 100, size_t{1} << 32), whole);
}

}  // namespace
}  // namespace perfcal
