#pragma once

#include "spec/application.h"

namespace perfcal::starpu {

/// The hash of its buffers' shapes under which StarPU keeps a task's history, at these of the application's
/// sizes.
uint32_t footprint_of(const Application::Task& task, std::span<const double> values);

/// The size that StarPU's regressions take.
int64_t size_of(const Application::Task& task, std::span<const double> values);

}  // namespace perfcal::starpu
