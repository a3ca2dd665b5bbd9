#include "bench/worker/tolerance.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstring>

#include "bench/worker/patterns.h"
#include "core/call.h"
#include "core/statistics.h"

namespace perfcal {
namespace {

constexpr size_t most_sampled = 512;
constexpr double steady_share = 0.01;  // rounding noise moves by about its own size
constexpr double random_walk_margin =
    8;  // the worst of millions of outputs, in epsilons for each root of a term

double least_normal(ElementType type) {
    return with_real_type(type, []<class T>(T /*zero*/) -> double {
        if constexpr (std::is_class_v<T>) {
            return std::ldexp(1.0, T::least_exponent);
        } else {
            return std::numeric_limits<T>::min();
        }
    });
}

}  // namespace

double underflow_error(ElementType type) {
    return is_small_float(type) ? least_normal(type) * default_rtol(type) : 0;
}

Magnitudes magnitudes_of(ElementType type, std::span<const std::byte> data) {
    const size_t count = data.size() / size_of(component_of(type));
    std::vector<double> sample;
    with_type(type, [&](auto zero) {
        const auto take = [&](size_t place) {
            const double magnitude =
                std::abs(static_cast<double>(element<decltype(zero)>(data.data(), place)));
            if (std::isfinite(magnitude) && magnitude > 0) sample.push_back(magnitude);
        };
        // At random places, since a stride may fall in step with the rows of a matrix.
        for (size_t i = 0; count > most_sampled && i < most_sampled; ++i) take(mix(0, i) % count);
        if (!sample.empty()) return;
        for (size_t i = 0; i < count && sample.size() < most_sampled; ++i) take(i);
    });
    return sample.empty() ? Magnitudes{} : Magnitudes{median(sample), quantile(sample, 0.02)};
}

/// A reduction shares the inputs among its outputs, and a matrix product takes a row of them. Outputs that
/// are far smaller than the inputs may have been divided by a sum of them all, as a softmax's are.
double Summation::terms() const {
    return std::max(
        {input_count / output_count, std::sqrt(input_count), std::min(input_count, 1 / (growth * growth))});
}

double Summation::epsilon() const {
    // Narrower reals are summed in f32.
    return component_of(type) == ElementType::f64 ? DBL_EPSILON : FLT_EPSILON;
}

/// Eight bits only hold results, so their coarse steps are no part of the arithmetic.
double Summation::least_rounding() const {
    return default_rtol(size_of(type) == 1 ? ElementType::f16 : type);
}

double Summation::rounding() const {
    // Errors add up as the root of the terms when they are random, and faster when small terms are lost.
    // Outputs that have outgrown the inputs, as a prefix sum's do, are longer sums than their number shows.
    return least_rounding() + epsilon() * (std::pow(terms(), 0.75) +
                                           random_walk_margin * std::min(growth, std::sqrt(input_count)));
}

double Summation::input_error() const {
    return least_rounding() + epsilon() * random_walk_margin * std::sqrt(terms());
}

void perturb(ElementType type, std::span<std::byte> data, double share, uint64_t seed) {
    if (is_integer(type)) return;
    with_real_type(type, [&](auto zero) {
        using T = decltype(zero);
        for (size_t i = 0; i < data.size() / sizeof(T); ++i) {
            const double value = element<T>(data.data(), i);
            if (value == std::trunc(value) || data[i * sizeof(T)] == std::byte{0}) continue;
            const double random = static_cast<double>(std::bit_cast<int64_t>(mix(seed, i))) * 0x1p-63;
            const auto moved = static_cast<T>(value * (1 + share * random));
            std::memcpy(&data[i * sizeof(T)], &moved, sizeof(T));
        }
    });
}

void note_distances(ElementType type, const std::byte* one, const std::byte* other,
                    std::vector<double>& largest) {
    with_real_type(type, [&](auto zero) {
        using T = decltype(zero);
        for (size_t i = 0; i < largest.size(); ++i) {
            const double distance = std::abs(double{element<T>(one, i)} - element<T>(other, i));
            if (std::isfinite(distance)) largest[i] = std::max(largest[i], distance);
        }
    });
}

std::vector<double> exempting_noise(ElementType type, const std::byte* expected,
                                    const std::vector<double>& sensitivity) {
    std::vector<double> slack(sensitivity.size(), INFINITY);
    with_real_type(type, [&](auto zero) {
        for (size_t i = 0; i < slack.size(); ++i) {
            const double value = element<decltype(zero)>(expected, i);
            if (std::abs(value) >= least_normal(type) && sensitivity[i] > 0 &&
                sensitivity[i] < steady_share * std::abs(value))
                slack[i] = 0;
        }
    });
    return slack;
}

}  // namespace perfcal
