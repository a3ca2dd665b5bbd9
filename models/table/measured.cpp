#include "models/table/measured.h"

#include <bit>

namespace perfcal {

MeasuredTimes::MeasuredTimes(std::vector<int64_t> all_sizes, std::vector<Reading> readings)
    : all_sizes_(std::move(all_sizes)),
      readings_(std::move(readings)),
      slots_(std::bit_ceil(2 * readings_.size() + 1)),
      filter_(slots_.size()),
      filter_shift_(64 - std::countr_zero(64 * filter_.size())) {
    for (size_t place = 0; place < readings_.size(); ++place) {
        const size_t count = all_sizes_.size() / readings_.size();
        const auto sizes = std::span(all_sizes_).subspan(place * count, count);
        size_t slot = first_slot(sizes);
        while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
        slots_[slot] = static_cast<uint32_t>(place + 1);
        const uint64_t bit = hash_of(sizes) >> filter_shift_;
        filter_[bit / 64] |= uint64_t{1} << bit % 64;
    }
}

size_t MeasuredTimes::first_slot(std::span<const int64_t> sizes) const {
    return (hash_of(sizes) >> filter_shift_) / 64;
}

const Reading* MeasuredTimes::find(std::span<const int64_t> sizes) const {
    for (size_t slot = first_slot(sizes); slots_[slot] != 0; slot = (slot + 1) & (slots_.size() - 1)) {
        const size_t place = slots_[slot] - 1;
        if (std::ranges::equal(sizes, std::span(all_sizes_).subspan(place * sizes.size(), sizes.size()))) {
            return &readings_[place];
        }
    }
    return nullptr;
}

}  // namespace perfcal
