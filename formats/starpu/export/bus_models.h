#pragma once

#include "formats/starpu/export/workers.h"

namespace perfcal::starpu {

/// The text of each bus file, by its ending. Of the files that start with `stem`, the counts are kept, and so
/// is each link that has no model or was not asked for. There are none if some link is known to neither.
std::map<std::string, std::string> bus_models(const std::string& stem, const std::vector<Worker>& workers,
                                              RuntimeModels& models);

}  // namespace perfcal::starpu
