#pragma once

#include "engine/overlap.h"
#include "models/health/rates.h"

namespace perfcal::engine {

/// The sizes that a check may use: the first, doubled again and again up to the top.
struct SizeLimits {
    Sizes first;
    Sizes top;
    double longest_s = 0.15;  ///< for one execution
};

/// Takes one kernel or copy to the largest size that is quick enough, and tries it there as often as asked.
class Ladder {
public:
    /// The series are ways to do the same work, the likeliest to be fast first. They take turns.
    Ladder(Run& run, DeviceHandle& device, std::vector<Series*> ways, SizeLimits limits,
           bool is_stored = true);

    /// It climbs as far as it can and ends with a trial. Nothing starts once the budget is spent.
    ShortJob job(const Budget& budget);

    /// One rung above its trials, if that fits its codelet and the device; else their sizes.
    Sizes sizes_for_a_load() const;

    /// Of a cell that has just run, since the device's monitor was restarted.
    RateTrial trial_of(const Series& series, const CellRecord& cell) const;

    /// The series that has failed, if one has.
    const Series* failed() const;

    DeviceHandle& device;
    const std::vector<Series*> ways;
    std::vector<RateTrial> trials;   ///< at the largest size so far
    std::optional<Skipped> skipped;  ///< the last size that was

private:
    Sizes sizes_at(int rung) const;
    bool fits(const Series& series, int rung) const;
    std::optional<int> first_rung(const Series& series);
    std::optional<int> higher_rung(const Series& series) const;
    void keep(Series& series, const Visit& visit);

    Run& run_;
    SizeLimits limits_;
    bool is_stored_;
    size_t turns_ = 0;
    int rung_ = 0;  ///< of the trials
    int sent_rung_ = 0;
    int too_high_ = 64;  ///< the lowest rung that a worker has skipped
    double reference_s_ = 0;
};

/// In GFlop/s or GB/s, whichever is more: a product counts its flops, and a stream or a copy its bytes.
double rate_of(const CodeletInfo& codelet, const Sizes& sizes, double time_us);

}  // namespace perfcal::engine
