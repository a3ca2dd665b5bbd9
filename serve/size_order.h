#pragma once

#include "serve/snapshot.h"

namespace perfcal {

/// Of one codelet's models, the one whose sizes a caller of libperfcal gives: the newest manifest's, or else
/// those of the first import that has most. Null if there is none.
const DeviceModel* size_namer(const std::vector<const DeviceModel*>& models);

/// Turns a caller's named sizes into a model's, which may be from a file or an older manifest.
class SizeOrder {
public:
    using Values = std::array<int64_t, most_sizes>;

    /// Nothing unless each of the model's sizes is among the names, in any letter case. Only an import may
    /// lack some: a file may give a square GEMM's times against `n` alone.
    static std::optional<SizeOrder> between(const std::vector<std::string>& names, const DeviceModel& model);

    /// In `storage`. Nothing if the model lacks some of the sizes, and they are not all equal.
    std::optional<std::span<const int64_t>> apply(std::span<const int64_t> sizes, Values& storage) const {
        if (count_ < sizes.size() && std::ranges::adjacent_find(sizes, std::not_equal_to{}) != sizes.end())
            return std::nullopt;
        for (size_t axis = 0; axis < count_; ++axis) storage[axis] = sizes[places_[axis]];
        return std::span(storage).first(count_);
    }

private:
    std::array<size_t, most_sizes> places_{};
    size_t count_ = 0;
};

}  // namespace perfcal
