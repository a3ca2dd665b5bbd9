#pragma once

#include <span>

#include "bench/worker/device.h"

namespace perfcal {

/// From here on, a fatal signal prints the stack before it ends the process. The supervisor reads that.
void report_crashes();

/// A driver's LLVM sets handlers of its own. It passes the other signals on, but an abort ends with it.
void reclaim_aborts();

/// Lets a report tell when the faulting address is one of these buffers', cut to 32 bits.
void watch_addresses(std::span<const Argument> arguments, std::span<const Region> buffers);

}  // namespace perfcal
