#pragma once

#include <filesystem>

#include "core/task_graph.h"

namespace perfcal {

/// A linked graph. Throws `Error` with the file, the line and the task.
TaskGraph read_task_graph(const std::filesystem::path& path);

}  // namespace perfcal
