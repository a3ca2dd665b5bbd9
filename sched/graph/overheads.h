#pragma once

#include "serve/catalogue.h"

namespace perfcal {

/// What a task costs an application beyond its calibrated time.
struct Overheads {
    double per_task_us = 0;

    /// Calibration repeats a call on the same data, as much of which as fits stays in the core's own cache.
    /// An application's tasks take turns on far more data, and fetch theirs from memory. 0 bytes leaves this
    /// out.
    double cache_bytes = 0;
    double bytes_per_us = 1;

    double refill_us(double task_bytes) const { return std::min(task_bytes, cache_bytes) / bytes_per_us; }
};

/// Of a runtime such as StarPU on the measured machine.
Overheads runtime_overheads(const Catalogue& catalogue, Cache cache);

}  // namespace perfcal
