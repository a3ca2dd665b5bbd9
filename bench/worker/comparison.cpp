#include "bench/worker/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "bench/worker/patterns.h"

namespace perfcal {

/// Of one slice.
struct Comparison::Findings {
    size_t wrong = 0;
    size_t first = 0;
    size_t last = 0;
    size_t gaps = 0;
    double largest_error = 0;

    void add_wrong(size_t index) {
        // Both components of a complex element may be wrong.
        if (wrong != 0 && std::exchange(last, index) == index) return;
        if (wrong++ == 0) first = last = index;
    }
};

namespace {

std::string describe(ElementType type, const std::byte* data) {
    if (size_of(type) > 1 && is_poison(type, data)) return "unwritten";
    return with_type(type, [&]<class T>(T /*zero*/) {
        using Shown = std::conditional_t<std::is_class_v<T>, float, T>;
        const auto component = [&](size_t i) { return +static_cast<Shown>(element<T>(data, i)); };
        return is_complex(type) ? fmt::format("({}, {})", component(0), component(1))
                                : fmt::format("{}", component(0));
    });
}

constexpr size_t block = 256;  // elements

/// Whether a whole block is finite and this close. It has no branch, so that it is vectorised; nearly every
/// block passes, and only the others are gone through one by one.
template <std::floating_point T>
bool is_within(const std::byte* actual, const std::byte* expected, double rtol, double atol) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    // A little tighter, so that rounding in T lets nothing through.
    const auto relative = static_cast<T>(0.999 * rtol);
    const auto absolute = static_cast<T>(0.999 * atol);
    Bits beyond = 0;
    for (size_t i = 0; i < block; ++i) {
        const T wanted = element<T>(expected, i);
        const T excess = std::abs(element<T>(actual, i) - wanted) - (absolute + relative * std::abs(wanted));
        beyond |= std::bit_cast<Bits>(excess <= 0 ? T{0} : T{1});
    }
    return beyond == 0;
}

template <class T>
requires std::is_class_v<T>
bool is_within(const std::byte* /*actual*/, const std::byte* /*expected*/, double /*rtol*/, double /*atol*/) {
    return false;
}

}  // namespace

bool are_finite(ElementType type, std::span<const std::byte> data) {
    bool all = true;
    if (is_integer(type)) return all;
    with_real_type(type, [&](auto zero) {
        for (size_t i = 0; i < data.size() / sizeof zero; ++i)
            all &= std::isfinite(double{element<decltype(zero)>(data.data(), i)});
    });
    return all;
}

void Comparison::exact(std::span<const std::byte> actual, size_t offset, const std::byte* expected) {
    if (std::memcmp(actual.data(), expected, actual.size()) == 0) return;
    Findings findings;
    const size_t width = size_of(type_);
    for (size_t at = 0; at < actual.size(); at += width) {
        if (std::memcmp(&actual[at], expected + at, width) != 0) findings.add_wrong(at / width);
    }
    merge(findings, actual.data(), offset, expected);
}

void Comparison::close(std::span<const std::byte> actual, size_t offset, const std::byte* expected,
                       double rtol, double atol, const double* slack) {
    if (is_integer(type_)) return exact(actual, offset, expected);
    Findings findings;
    with_real_type(type_, [&](auto zero) {
        using T = decltype(zero);
        double largest = 0;
        const size_t count = actual.size() / sizeof(T);
        for (size_t i = 0; i < count; ++i) {
            while (i % block == 0 && i + block < count &&
                   is_within<T>(&actual[i * sizeof(T)], expected + i * sizeof(T), largest * rtol,
                                largest * atol))
                i += block;
            const double got = element<T>(actual.data(), i);
            const double wanted = element<T>(expected, i);
            const double error = std::abs(got - wanted);
            const double magnitude = is_complex(type_)
                                         ? std::hypot(wanted, double{element<T>(expected, i ^ 1)})
                                         : std::abs(wanted);
            const double limit = atol + rtol * magnitude + (slack != nullptr ? slack[i] : 0);
            // As a difference, the test also fails when the error and the limit are both infinite.
            if (error - limit <= 0) [[likely]] {
                if (error > largest * limit) largest = error / limit;
            } else if (is_poison(type_, &actual[i * sizeof(T)]) &&
                       is_poison(type_, expected + i * sizeof(T))) {
                ++findings.gaps;
            } else if (got != wanted) {
                findings.add_wrong(i * sizeof(T) / size_of(type_));
            }
        }
        findings.largest_error = largest;
    });
    merge(findings, actual.data(), offset, expected);
}

void Comparison::plausible(std::span<const std::byte> actual, size_t offset, bool allow_gaps) {
    if (is_integer(type_)) return;
    Findings findings;
    with_real_type(type_, [&](auto zero) {
        using T = decltype(zero);
        const size_t count = actual.size() / sizeof(T);
        for (size_t i = 0; i < count; ++i) {
            while (i % block == 0 && i + block < count &&
                   is_within<T>(&actual[i * sizeof(T)], &actual[i * sizeof(T)], 0, 0))
                i += block;
            if (allow_gaps && is_poison(type_, &actual[i * sizeof(T)])) {
                ++findings.gaps;
            } else if (std::isnan(double{element<T>(actual.data(), i)})) {
                findings.add_wrong(i * sizeof(T) / size_of(type_));
            }
        }
    });
    merge(findings, actual.data(), offset, nullptr);
}

void Comparison::merge(const Findings& findings, const std::byte* actual, size_t offset,
                       const std::byte* expected) {
    const std::lock_guard lock(mutex_);
    const size_t index = offset / size_of(type_) + findings.first;
    if (findings.wrong != 0 && (wrong_count_ == 0 || index < first_.index)) {
        const size_t at = findings.first * size_of(type_);
        first_ = {index, "is " + describe(type_, actual + at)};
        if (expected != nullptr) {
            first_.complaint += ", expected " + describe(type_, expected + at);
            first_.expects_nan = with_type(type_, [&](auto value) {
                std::memcpy(&value, expected + at, sizeof value);
                return std::isnan(static_cast<double>(value));
            });
        }
    }
    wrong_count_ += findings.wrong;
    gap_count_ += findings.gaps;
    largest_error_ = std::max(largest_error_, findings.largest_error);
}

}  // namespace perfcal
