#pragma once

#include <vector>

#include "models/location.h"

namespace perfcal {

/// A product of whole powers of the sizes, times a coefficient in microseconds.
struct Term {
    static constexpr uint16_t highest_power = 3;

    double coefficient = 1;
    std::array<uint16_t, most_sizes> powers{};

    double value_at(const Location& at) const {
        double value = coefficient;
        for (size_t axis = 0; axis < most_sizes; ++axis) {
            for (int power = 0; power < powers[axis]; ++power) value *= at[axis];
        }
        return value;
    }
};

inline double sum_at(const std::vector<Term>& terms, const Location& at) {
    double sum = 0;
    for (const auto& term : terms) sum += term.value_at(at);
    return sum;
}

}  // namespace perfcal
