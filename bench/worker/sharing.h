#pragma once

#include <algorithm>
#include <bitset>
#include <functional>

#include "core/stopwatch.h"

namespace perfcal {

/// Tells whether another program is running kernels on a GPU. Programs share its time, so a tiny kernel then
/// often takes far longer than it does at best. A list of processes would not tell: containers hide it, and
/// an idle program does no harm.
class SharingWatch {
public:
    /// Beside a program that is busy all the time, the best time is never seen, so it starts at a bound.
    /// NVIDIA's drivers take about 10 us, and idle Mali, Intel and Mesa devices up to 250.
    explicit SharingWatch(bool is_nvidia) : best_us_(is_nvidia ? 40 : 400) {}

    bool waits_for_others(const std::function<void()>& tiny_kernel) {
        // A program that is busy all the time shows at once, and one that comes and goes over several calls.
        do {
            const Stopwatch watch;
            tiny_kernel();
            const double time_us = watch.microseconds();
            best_us_ = std::min(best_us_, time_us);
            (were_slow_ <<= 1).set(0, time_us > std::max(shortest_wait_us, telling_factor * best_us_));
        } while (were_slow_.test(0) && were_slow_.count() < telling_count);
        return were_slow_.count() >= telling_count;
    }

private:
    static constexpr double shortest_wait_us = 120;
    static constexpr double telling_factor = 3;
    static constexpr size_t telling_count = 3;

    double best_us_;
    std::bitset<24> were_slow_;
};

}  // namespace perfcal
