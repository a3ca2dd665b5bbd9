#pragma once

#include <vector>

#include "models/location.h"

namespace perfcal {

struct Observation {
    Location at;
    double log_time = 0;  ///< so that every error is a relative one

    double log_volume() const { return std::log(volume_at(at)); }
};

/// What a family is fitted to: distinct sizes, by volume, and at least one.
struct Observations {
    size_t dimensions = 1;
    std::vector<Observation> all;

    size_t size() const { return all.size(); }

    Box box() const {
        Box result;
        for (const auto& each : all) result.include(each.at);
        return result;
    }

    std::vector<Location> locations() const {
        std::vector<Location> result;
        for (const auto& each : all) result.push_back(each.at);
        return result;
    }

    /// Those whose places in the order pass the test.
    template <class Test>
    Observations where(Test is_kept) const {
        Observations kept{dimensions};
        for (size_t i = 0; i < size(); ++i) {
            if (is_kept(i)) kept.all.push_back(all[i]);
        }
        return kept;
    }

    /// The places of at most `most` of them, with both ends, spread over the order and over log volume.
    std::vector<size_t> sample(size_t most) const;

    Observations thinned(size_t most) const {
        Observations kept{dimensions};
        for (const size_t place : sample(most)) kept.all.push_back(all[place]);
        return kept;
    }
};

}  // namespace perfcal
