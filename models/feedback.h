#pragma once

#include <atomic>
#include <bit>

#include "models/table/time_table.h"

namespace perfcal {

/// A time that a runtime saw.
struct ObservedTime {
    std::array<int64_t, most_sizes> sizes{};
    double time_us = 0;
};

/// Observations are weighed by the octave of their predicted time, which orders tasks with any number of
/// sizes.
inline constexpr size_t band_count = 48;
inline constexpr size_t observations_per_band = 64;  ///< only the latest count

inline size_t band_of(double predicted_us) {
    constexpr int64_t first_exponent = 1023 - 8;  // a double's, of 2^-8 us
    const int64_t exponent = std::bit_cast<int64_t>(predicted_us) >> 52;
    return static_cast<size_t>(std::clamp<int64_t>(exponent - first_exponent, 0, band_count - 1));
}

/// What a runtime's observations say of a table.
struct Correction {
    Correction() { factors.fill(1); }

    std::array<double, band_count> factors{};
    double drift =
        1;  ///< the factor of the worst band whose times lie outside their intervals; 1 if there is none
    int64_t observations = 0;
};

/// A band is corrected by its median, once five times agree on the side. The correction fades into the
/// neighbouring bands that have too few.
Correction correction_of(const TimeTable& table, const std::vector<ObservedTime>& observed);

/// A correction that one thread may replace while others apply it.
class LiveCorrection {
public:
    LiveCorrection() { set({}); }
    LiveCorrection(const LiveCorrection& other) { set(other.get()); }
    LiveCorrection& operator=(const LiveCorrection&) = delete;

    Correction get() const;
    void set(const Correction& correction);

    void apply(Estimate& estimate) const {
        if (observations_.load(std::memory_order_relaxed) == 0) return;
        const double factor = factors_[band_of(estimate.time_us)].load(std::memory_order_relaxed);
        estimate.time_us *= factor;
        estimate.low_us *= factor;
        estimate.high_us *= factor;
    }

private:
    std::atomic<int64_t> observations_;
    std::atomic<double> drift_;
    std::array<std::atomic<double>, band_count> factors_;
};

}  // namespace perfcal
