#pragma once

#include <cmath>

#include "core/records.h"

namespace perfcal {

/// A comparison that could not have shown a slowdown of this share has said nothing.
inline constexpr double must_see = 0.10;

/// Each device must be able to show a slowdown of this share, and none that large may pass unexplained.
inline constexpr double large_slowdown = 0.50;

/// In the order in which one clock's finding outranks another's.
enum class Change { inconclusive, same, faster, slower };
constexpr auto names(Change /*tag*/) {
    return std::array{"inconclusive", "same", "faster", "slower"};
}

enum class InconclusiveReason { none, noise, few_processes, busy, host_caches };
constexpr auto names(InconclusiveReason /*tag*/) {
    return std::array{"none", "too noisy", "too few processes", "the device was busy",
                      "the host's caches disturbed the copy"};
}

/// One size of one series, before and after.
struct CellChange {
    struct Side {
        double time_us = 0;
        int processes = 0;
        double clock_mhz = 0;  ///< 0 if unknown
    };

    Sizes sizes;  ///< in the later series' order
    Clock clock = Clock::host;
    Cache cache = Cache::warm;
    Side before;
    Side after;

    Change change = Change::inconclusive;
    InconclusiveReason obstacle = InconclusiveReason::none;  ///< if it is inconclusive

    /// It is inconclusive, though it slowed by `large_slowdown` or more and by more than its own noise.
    bool may_be_slower = false;

    // Shares of the earlier time. The intervals of a whole comparison hold together.
    double effect = 0;
    double low = -1;
    double high = INFINITY;
    double detectable = INFINITY;  ///< the smallest effect that would have been called `slower`
};

struct SeriesTimes {
    const SeriesResults* before = nullptr;
    const SeriesResults* after = nullptr;
    std::vector<CellChange> cells;  ///< by size; of each size, the clock that tells most
    std::vector<Sizes> unrepeated;  ///< sizes that only the earlier series has, in its order
};

struct ComparisonSettings {
    double risk = 0.005;  ///< of any false `slower`, in the whole comparison

    /// The upgrade may be what changed the speed of the host's cores, if that is steady on both sides.
    bool has_new_host_stack = false;
};

/// Fills in `cells` and `unrepeated`.
void compare_times(const std::vector<SeriesTimes*>& all, const ComparisonSettings& settings);

}  // namespace perfcal
