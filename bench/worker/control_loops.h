#pragma once

#include <cstddef>

namespace perfcal {

// Microseconds for fixed loops that no driver or compiler upgrade touches. They change with the core's clock
// and with what other tenants do on the same core and caches, which a virtual machine cannot see otherwise.

/// Touches no memory, so it can run between two samples.
double time_core_control_loop();

/// Streams through about `bytes`, and so meets the same caches as a kernel of that size. It evicts that
/// kernel's data.
double time_memory_control_loop(size_t bytes);

}  // namespace perfcal
