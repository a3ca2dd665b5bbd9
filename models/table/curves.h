#pragma once

#include <bit>
#include <vector>

#include "models/location.h"

namespace perfcal {

/// A time, and the factor by which a new measurement may differ from it either way.
struct Reading {
    double time_us = 0;
    double width = 1;
};

/// Time against the product of the sizes, as straight lines between knots: one curve, or one for each
/// alignment of a single size.
class Curves {
public:
    /// The largest of these that divides a size chooses its curve.
    static constexpr std::array alignments{1, 2, 4, 8, 16, 32, 128, 512};

    bool is_sound() const;

    /// Needed before the first reading.
    void prepare();

    /// At a volume that is within the knots, for a first size that is aligned as `size` is.
    Reading read(int64_t size, double volume) const {
        static constexpr std::array<uint8_t, 10> curve_of_zeros{0, 1, 2, 3, 4, 5, 5, 6, 6, 7};
        const size_t curve = curve_of_zeros[std::countr_zero(static_cast<uint64_t>(size) | top_alignment_)];
        size_t below = first_knots_[bucket_of(volume) - first_bucket_];
        // Most buckets have one knot at most, and this step costs no wrong guess of a branch.
        below += ends_[below] <= volume ? 1 : 0;
        while (ends_[below] <= volume) [[unlikely]] {
                ++below;
            }
        const size_t place = below * curve_count_ + curve;
        return {times_us[place] + slopes_[place] * (volume - knots[below]), widths[below]};
    }

    std::vector<double> knots;    ///< ascending
    std::vector<float> times_us;  ///< each knot's, curve by curve
    std::vector<float> widths;    ///< from each knot to the next

private:
    /// A double's leading bits are its octave, and its place in that.
    size_t bucket_of(double volume) const { return std::bit_cast<uint64_t>(volume) >> bucket_shift_; }

    size_t curve_count_ = 1;
    uint64_t top_alignment_ = 1;
    int bucket_shift_ = 0;
    size_t first_bucket_ = 0;
    std::vector<uint32_t> first_knots_;  ///< for each bucket, the last knot that is not past its start
    std::vector<double> ends_;           ///< of each knot's line
    std::vector<double> slopes_;         ///< laid out as the times are
};

}  // namespace perfcal
