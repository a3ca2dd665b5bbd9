#pragma once

#include "engine/device_handle.h"

namespace perfcal::engine {

/// Some small cells of one series, each chosen once the last is done.
struct ShortJob {
    DeviceHandle* device = nullptr;
    Series* series = nullptr;
    std::function<std::optional<std::pair<Cell, Sampling>>()> next;
    std::function<void(const Visit&)> keep;
};

/// Does them in order on each piece of hardware, and the kernels of different cards at the same time: most of
/// such a job is the start of a process and the loading of code. The host's cores and every link serve all
/// the cards, so their jobs run alone. No more cards are busy at once than the host has cores for, unless
/// `has_every_card`.
void run_overlapped(Run& run, const std::vector<ShortJob>& jobs, bool has_every_card = false);

}  // namespace perfcal::engine
