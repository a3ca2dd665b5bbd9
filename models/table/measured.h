#pragma once

#include <span>
#include <vector>

#include "models/table/curves.h"

namespace perfcal {

/// The times of the very sizes that were measured, in a hash table.
class MeasuredTimes {
public:
    MeasuredTimes() = default;

    /// `all_sizes` holds each reading's sizes, one after another.
    MeasuredTimes(std::vector<int64_t> all_sizes, std::vector<Reading> readings);

    /// Quickly false for all but about one in a hundred of the sizes that were not measured.
    bool may_have(std::span<const int64_t> sizes) const {
        const uint64_t bit = hash_of(sizes) >> filter_shift_;
        return (filter_[bit / 64] >> bit % 64 & 1) != 0;
    }

    /// Null if these sizes were not measured.
    const Reading* find(std::span<const int64_t> sizes) const;

    const std::vector<int64_t>& all_sizes() const { return all_sizes_; }
    const std::vector<Reading>& readings() const { return readings_; }

    /// Its leading bits are the good ones.
    static uint64_t hash_of(std::span<const int64_t> sizes) {
        uint64_t hash = 0;
        for (const int64_t size : sizes)
            hash = (std::rotl(hash, 31) ^ static_cast<uint64_t>(size)) * 0x9e37'79b9'7f4a'7c15;
        return hash;
    }

private:
    size_t first_slot(std::span<const int64_t> sizes) const;

    std::vector<int64_t> all_sizes_;
    std::vector<Reading> readings_;
    std::vector<uint32_t> slots_{0};   ///< 0 for free, else one more than a reading's place; a power of two
    std::vector<uint64_t> filter_{0};  ///< has a bit for each value of a hash's leading bits
    int filter_shift_ = 63;
};

}  // namespace perfcal
