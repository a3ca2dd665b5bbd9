#include "bench/worker/equations.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "bench/worker/parallel.h"
#include "bench/worker/patterns.h"

namespace perfcal {
namespace {

using Vector = std::vector<double>;

void add_scaled(Vector& sum, double factor, const Vector& added) {
    sum.resize(added.size());
    for (size_t i = 0; i < added.size(); ++i) sum[i] += factor * added[i];
}

template <class T>
void multiply_columns(const T* matrix, const Band& band, int64_t from, int64_t to, const double* x,
                      double* y) {
    for (int64_t j = from; j < to; ++j) {
        const int64_t first = std::clamp<int64_t>(j + band.least, 0, band.rows);
        const int64_t end = std::clamp(j + band.most + 1, first, band.rows);
        const T* column = matrix + j * band.rows;
        if (band.is_transposed) {
            y[j] = std::transform_reduce(
                column + first, column + end, x + first, 0.0, std::plus{},
                [](T element, double factor) { return static_cast<double>(element) * factor; });
        } else {
            const double factor = x[j];
            for (int64_t i = first; i < end; ++i) y[i] += static_cast<double>(column[i]) * factor;
        }
    }
}

/// Those whose sum is the factor.
std::vector<Band> bands_of(const Factor& factor, const Argument& matrix) {
    const auto rows = static_cast<int64_t>(matrix.rows);
    const auto columns = static_cast<int64_t>(matrix.columns());
    const auto band = [&](int64_t least, int64_t most, bool is_mirrored = false) {
        return Band{matrix.type, rows, columns, least, most, factor.is_transposed != is_mirrored};
    };
    switch (factor.part) {
        case MatrixPart::lower: return {band(0, rows)};
        case MatrixPart::upper: return {band(-columns, 0)};
        case MatrixPart::strictly_lower: return {band(1, rows)};
        case MatrixPart::strictly_upper: return {band(-columns, -1)};
        case MatrixPart::symmetric: return {band(0, rows), band(1, rows, true)};
        case MatrixPart::whole: break;
    }
    return {band(-columns, rows)};
}

/// No element is near zero, so an error in any column shows.
Vector random_vector(size_t length, uint64_t seed) {
    Vector x(length);
    Pattern{Pattern::Kind::input, ElementType::f64, seed}.fill(std::as_writable_bytes(std::span(x)), 0);
    for (double& each : x) each = (each + std::copysign(1, each)) / 2;
    return x;
}

}  // namespace

Vector multiply_on_host(const std::byte* matrix, const Band& band, const Vector& x) {
    const size_t column_bytes = static_cast<size_t>(band.rows) * size_of(band.type);
    const auto column_from = [&](size_t offset) {
        return static_cast<int64_t>((offset + column_bytes - 1) / column_bytes);
    };
    Vector y(band.product_length());
    std::mutex mutex;
    for_slices(column_bytes * static_cast<size_t>(band.columns), [&](size_t offset, size_t bytes) {
        const int64_t from = column_from(offset);
        const int64_t to = column_from(offset + bytes);
        // The columns of a transpose each make an element of their own; the others add to them all.
        Vector own(band.is_transposed || from == to ? 0 : y.size());
        with_type(band.type, [&](auto zero) {
            multiply_columns(reinterpret_cast<const decltype(zero)*>(matrix), band, from, to, x.data(),
                             (band.is_transposed ? y : own).data());
        });
        const std::lock_guard lock(mutex);
        if (!own.empty()) add_scaled(y, 1, own);
    });
    return y;
}

double residual_of(const Equation& equation, const std::vector<Argument>& arguments, uint64_t seed,
                   const Multiply& multiply) {
    const Vector x = random_vector(columns_of(equation, arguments), seed);
    Vector difference;
    for (const Product& product : equation.products) {
        Vector y = x;
        double scale = product.sign;
        for (const Factor& factor : std::vector(product.factors.rbegin(), product.factors.rend())) {
            const Argument& argument = arguments[factor.argument];
            if (!argument.is_buffer()) {
                scale *= with_type(argument.type, [&]<class T>(T /*zero*/) {
                    return static_cast<double>(static_cast<T>(argument.value));
                });
                continue;
            }
            Vector sum;
            for (const Band& band : bands_of(factor, argument)) add_scaled(sum, 1, multiply(factor, band, y));
            y = std::move(sum);
        }
        add_scaled(difference, scale, y);
    }
    double largest = 0;
    for (const double each : difference)
        largest = std::isfinite(each) ? std::max(largest, std::abs(each)) : INFINITY;
    return largest;
}

}  // namespace perfcal
