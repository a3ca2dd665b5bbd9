#pragma once

#include <cmath>
#include <cstdint>

#include "models/location.h"

namespace perfcal {

/// Something about the exact sizes that a smooth curve cannot follow. Its values are of the order of 1, and
/// average about 0.
struct Feature {
    enum class Kind : uint16_t { alignment, wave };

    /// Beyond this many waves, the idle part of the last one no longer shows.
    static constexpr double most_waves = 64;

    /// Whether two sizes, or one named twice, are multiples of a power of two.
    static Feature alignment(size_t first, size_t second, int multiple) {
        return {Kind::alignment, static_cast<uint8_t>(first), static_cast<uint8_t>(second),
                static_cast<float>(multiple)};
    }

    /// How much of the last wave is idle when tiles are dealt to `units` units. The tiles cover two sizes, or
    /// one named twice; with no `second_tile`, only the first. Padding to a multiple is the case of tiles
    /// of 1.
    static Feature wave(size_t first, size_t second, int units, int first_tile = 1, int second_tile = 0) {
        return {Kind::wave,
                static_cast<uint8_t>(first),
                static_cast<uint8_t>(second),
                static_cast<float>(units),
                static_cast<float>(first_tile),
                static_cast<float>(second_tile)};
    }

    double tiles_at(const Location& at) const {
        return std::ceil(at[first] / first_tile) *
               (second_tile > 0 ? std::ceil(at[second] / second_tile) : 1);
    }

    static double idleness(double waves) {
        if (waves <= 0.5 || waves > most_waves) return 0;
        const auto whole = static_cast<double>(static_cast<int>(waves));
        const double started = whole < waves ? whole + 1 : whole;
        return 5 * (started - waves - 0.5) / started;
    }

    double value_at(const Location& at) const {
        if (kind == Kind::wave) return idleness(tiles_at(at) / units);
        const uint64_t bits = static_cast<uint64_t>(at[first]) | static_cast<uint64_t>(at[second]);
        const double chance = 1 / (first == second ? units : units * units);
        return 1.4 * (((bits & (static_cast<uint64_t>(units) - 1)) == 0 ? 1 : 0) - chance);
    }

    bool operator==(const Feature&) const = default;

    Kind kind = Kind::alignment;
    uint8_t first = 0;
    uint8_t second = 0;
    float units = 1;
    float first_tile = 1;
    float second_tile = 0;
};

}  // namespace perfcal
