#pragma once

#include <cstddef>

namespace perfcal {

/// Writes the bytes back to memory and drops them from every core's caches.
void evict(std::byte* start, size_t bytes);

}  // namespace perfcal
