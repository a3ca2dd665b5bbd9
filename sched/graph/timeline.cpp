#include "sched/graph/timeline.h"

#include <algorithm>
#include <utility>

namespace perfcal {
namespace {

constexpr size_t most_gaps = 128;

}  // namespace

double Timeline::earliest_in_gaps(double ready_us, double duration_us) const {
    if (gaps_.empty() || gaps_.back().end_us < ready_us + duration_us) return end_us_;
    for (auto gap = std::ranges::lower_bound(gaps_, ready_us + duration_us, {}, &Gap::end_us);
         gap != gaps_.end(); ++gap) {
        const double start_us = std::max(gap->start_us, ready_us);
        if (start_us + duration_us <= gap->end_us) return start_us;
    }
    return end_us_;
}

void Timeline::reserve(double start_us, double duration_us) {
    const auto keep = [&](std::vector<Gap>::iterator place, const Gap& gap) {
        return gap.length_us() > 0 && gap.length_us() >= shortest_us_ ? gaps_.insert(place, gap) : place;
    };
    if (start_us >= end_us_) {
        const Gap before{std::exchange(end_us_, start_us + duration_us), start_us};
        const auto kept = keep(gaps_.end(), before);
        if (kept == gaps_.end()) return;
    } else {
        const auto around = std::ranges::upper_bound(gaps_, start_us, {}, &Gap::start_us) - 1;
        const Gap whole = *around;
        keep(keep(gaps_.erase(around), {start_us + duration_us, whole.end_us}), {whole.start_us, start_us});
    }
    if (gaps_.size() > most_gaps) gaps_.erase(gaps_.begin());
    longest_gap_us_ = gaps_.empty() ? 0 : std::ranges::max(gaps_, {}, &Gap::length_us).length_us();
}

}  // namespace perfcal
