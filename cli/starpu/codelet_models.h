#pragma once

#include "cli/starpu/workers.h"

namespace perfcal::starpu {

/// A file for each of the application's symbols that has a model on some worker; a gap for what has none.
std::map<std::string, ModelFile> codelet_models(const Application& application,
                                                const std::vector<Worker>& workers, RuntimeModels& models);

}  // namespace perfcal::starpu
