#include "models/table/curves.h"

namespace perfcal {

bool Curves::is_sound() const {
    return !knots.empty() && widths.size() == knots.size() && knots.front() >= 1 &&
           std::isfinite(knots.back()) &&
           (times_us.size() == knots.size() || times_us.size() == knots.size() * alignments.size()) &&
           std::ranges::adjacent_find(knots, [](double a, double b) { return !(a < b); }) == knots.end();
}

void Curves::prepare() {
    constexpr size_t buckets_per_knot = 8;
    curve_count_ = times_us.size() / knots.size();
    top_alignment_ = curve_count_ == 1 ? 1 : alignments.back();
    ends_.assign(knots.begin() + 1, knots.end());
    ends_.push_back(INFINITY);
    slopes_.assign(times_us.size(), 0);
    for (size_t knot = 0; knot + 1 < knots.size(); ++knot) {
        for (size_t place = knot * curve_count_; place < (knot + 1) * curve_count_; ++place)
            slopes_[place] =
                (double{times_us[place + curve_count_]} - times_us[place]) / (ends_[knot] - knots[knot]);
    }

    bucket_shift_ = 0;
    while (bucket_of(knots.back()) - bucket_of(knots.front()) > buckets_per_knot * knots.size())
        ++bucket_shift_;
    first_bucket_ = bucket_of(knots.front());
    first_knots_.resize(bucket_of(knots.back()) - first_bucket_ + 1);
    uint32_t below = 0;
    for (size_t bucket = 0; bucket < first_knots_.size(); ++bucket) {
        while (ends_[below] <= std::bit_cast<double>((first_bucket_ + bucket) << bucket_shift_)) ++below;
        first_knots_[bucket] = below;
    }
}

}  // namespace perfcal
