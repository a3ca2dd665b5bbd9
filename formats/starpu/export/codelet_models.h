#pragma once

#include "formats/starpu/export/workers.h"
#include "formats/starpu/revision.h"

namespace perfcal::starpu {

/// What changes in the file of each of the application's symbols; a gap for what has no model.
std::map<std::string, Revisions> codelet_models(const Application& application,
                                                const std::vector<Worker>& workers, RuntimeModels& models);

}  // namespace perfcal::starpu
