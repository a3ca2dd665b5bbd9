#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "bench/supervisor/worker.h"
#include "core/device_info.h"

namespace perfcal {

std::filesystem::path worker_executable(const std::filesystem::path& folder, std::string_view backend);

/// By back end. Each has started its driver, which may take a third of a second, and opened no device.
using SpareWorkers = std::map<std::string, std::unique_ptr<Worker>>;

/// Asks the workers in `folder` for their devices, all at once. One that cannot start, crashes or hangs is
/// an unavailable back end. With `only`, other back ends than the host's are left alone.
Inventory discover(const std::filesystem::path& folder, const std::set<std::string>& only = {},
                   const Tick& tick = {}, SpareWorkers* spares = nullptr);

}  // namespace perfcal
