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

    /// Null if these sizes were not measured.
    const Reading* find(std::span<const int64_t> sizes) const;

    const std::vector<int64_t>& all_sizes() const { return all_sizes_; }
    const std::vector<Reading>& readings() const { return readings_; }

private:
    size_t first_slot(std::span<const int64_t> sizes) const;

    std::vector<int64_t> all_sizes_;
    std::vector<Reading> readings_;
    std::vector<uint32_t> slots_{0};  ///< 0 for free, else one more than a reading's place; a power of two
};

}  // namespace perfcal
