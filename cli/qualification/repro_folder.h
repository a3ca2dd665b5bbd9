#pragma once

#include "cli/measuring/series.h"

namespace perfcal {

/// A failure, as small as it could be made.
struct Reproduction {
    SeriesResults failed;  ///< with the smallest failure found in place of the stored one
    Sizes first_seen_at;
    const Series* series = nullptr;    ///< as it would run now; null if its device is absent
    const Codelet* codelet = nullptr;  ///< null for a transfer or a probe
    StoredRun run;
    bool is_confirmed = false;  ///< it failed again just now
    bool is_rare = false;       ///< not at the first try
};

/// Writes the sources, a manifest, `README.md` and `run.sh`. Returns the files. Throws `Error`.
std::vector<std::string> write_repro_folder(const std::filesystem::path& folder,
                                            const Reproduction& reproduction);

}  // namespace perfcal
