#pragma once

#include "db/database.h"
#include "models/points.h"

namespace perfcal {

/// The series that one model is fitted to: one variant's code on one stack, in one clock and cache state.
struct Pool {
    std::vector<const SeriesResults*> series;  ///< newest first; at least one
    Clock clock = Clock::host;
    Cache cache = Cache::warm;

    const SeriesRecord& record() const { return series.front()->record; }
    bool is_imported() const { return series.front()->run_kind == RunKind::imported; }

    /// A quick run adds to a long one. Series from before a change in the device's behaviour are left out.
    std::vector<const SeriesResults*> series_in_force() const;

    /// Those at sizes where it ran with the configuration that the newest series has.
    std::vector<const StoredTime*> times_of(const SeriesResults& member) const;
    Points points() const;

    /// Whether it is served in place of an older pool of the same code, with which it cannot be pooled.
    bool displaces(const Pool& older) const;

    /// Changes whenever a fit might.
    ModelKey key() const;
};

}  // namespace perfcal
