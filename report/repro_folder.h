#pragma once

#include "engine/workflows.h"

namespace perfcal {

/// Writes the sources, a manifest, `README.md` and `run.sh`. Returns the files. Throws `Error`.
std::vector<std::string> write_repro_folder(const std::filesystem::path& folder,
                                            const engine::Reproduction& reproduction);

}  // namespace perfcal
