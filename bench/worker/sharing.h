#pragma once

#include <bitset>
#include <functional>

#include "core/stopwatch.h"

namespace perfcal {

/// Tells whether another program is running kernels on a GPU. Programs take turns there, so a trifle, which
/// runs next to no work and waits for it, then often takes far more than its usual ten microseconds. A list
/// of processes would not tell: containers hide it, and an idle program does no harm.
class SharingWatch {
public:
    bool waits_for_others(const std::function<void()>& tiny_kernel) {
        // A program that is busy all the time shows at once, and one that comes and goes over several calls.
        do {
            const Stopwatch watch;
            tiny_kernel();
            (were_slow_ <<= 1).set(0, watch.microseconds() > longest_usual_us);
        } while (were_slow_.test(0) && were_slow_.count() < telling_count);
        return were_slow_.count() >= telling_count;
    }

private:
    static constexpr double longest_usual_us = 120;
    static constexpr size_t telling_count = 3;

    std::bitset<24> were_slow_;
};

}  // namespace perfcal
