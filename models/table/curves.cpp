#include "models/table/curves.h"

#include <bit>

namespace perfcal {

Reading Curves::read(const Location& exact, const Location& inside) const {
    constexpr std::array<size_t, 10> curve_of_zeros{0, 1, 2, 3, 4, 5, 5, 6, 6, 7};
    const size_t count = times_us.size() == knots.size() ? 1 : alignments.size();
    const size_t curve =
        count == 1 ? 0
                   : curve_of_zeros[std::countr_zero(static_cast<uint64_t>(exact[0]) | alignments.back())];

    const double here = std::max(volume_at(inside), knots.front());
    const auto below = static_cast<size_t>(std::ranges::upper_bound(knots, here) - knots.begin()) - 1;
    const double start = times_us[below * count + curve];
    if (below + 1 == knots.size()) return {start, widths[below]};
    const double share = (here - knots[below]) / (knots[below + 1] - knots[below]);
    return {start * (1 - share) + times_us[(below + 1) * count + curve] * share, widths[below]};
}

bool Curves::is_sound() const {
    return !knots.empty() && widths.size() == knots.size() &&
           (times_us.size() == knots.size() || times_us.size() == knots.size() * alignments.size()) &&
           std::ranges::adjacent_find(knots, [](double a, double b) { return !(a < b); }) == knots.end();
}

}  // namespace perfcal
