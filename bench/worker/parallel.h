#pragma once

#include <cstddef>
#include <functional>

namespace perfcal {

/// Splits `bytes` into slices of whole cache lines and works on them on all of the job's cores. Its threads
/// sleep between calls, so that none spins beside the kernel that is timed next. For one caller at a time.
void for_slices(size_t bytes, const std::function<void(size_t offset, size_t length)>& work);

}  // namespace perfcal
