#include "models/table/measured.h"

#include <bit>

namespace perfcal {

MeasuredTimes::MeasuredTimes(std::vector<int64_t> all_sizes, std::vector<Reading> readings)
    : all_sizes_(std::move(all_sizes)),
      readings_(std::move(readings)),
      // Most queries are for other sizes, and end at the first free slot.
      slots_(std::bit_ceil(4 * readings_.size() + 1)) {
    for (size_t place = 0; place < readings_.size(); ++place) {
        const size_t count = all_sizes_.size() / readings_.size();
        size_t slot = first_slot(std::span(all_sizes_).subspan(place * count, count));
        while (slots_[slot] != 0) slot = (slot + 1) & (slots_.size() - 1);
        slots_[slot] = static_cast<uint32_t>(place + 1);
    }
}

size_t MeasuredTimes::first_slot(std::span<const int64_t> sizes) const {
    uint64_t hash = 0;
    for (const int64_t size : sizes)
        hash = (std::rotl(hash, 31) ^ static_cast<uint64_t>(size)) * 0x9e37'79b9'7f4a'7c15;
    return std::rotl(hash, std::countr_zero(slots_.size())) & (slots_.size() - 1);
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
