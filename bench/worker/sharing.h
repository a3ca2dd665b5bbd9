#pragma once

#include <functional>

#include "core/stopwatch.h"

namespace perfcal {

/// Whether another program is running kernels on a GPU. Programs take turns of about two milliseconds there,
/// so `trifle`, which runs next to no work and waits for it, then takes that long and not some microseconds.
/// A list of processes would not tell: containers hide it, and an idle program does no harm.
inline bool waits_for_others(const std::function<void()>& trifle) {
    constexpr double longest_usual_us = 300;
    for (int attempt = 0; attempt < 3; ++attempt) {
        const Stopwatch watch;
        trifle();
        if (watch.microseconds() < longest_usual_us) return false;
    }
    return true;
}

}  // namespace perfcal
