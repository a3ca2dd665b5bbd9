#pragma once

// A model file that decides where StarPU runs a symbol's tasks. Its policy `dmda` gives a task to whatever is
// not yet calibrated for it, so a made-up entry keeps the task away.

#include "core/device_info.h"
#include "formats/starpu/model_file.h"

namespace perfcal::starpu {

struct Steering {
    std::map<uint32_t, int64_t> sizes;  ///< of the footprints that the run will have
    std::set<Arch> devices;             ///< each by its first implementation
    std::set<Arch> avoided;
    std::set<Arch> keeping_first;  ///< on any other, StarPU drops the first time of each footprint

    std::string file_text() const;

    /// Whether an entry of the file that StarPU has saved since holds nothing that it measured.
    bool has_made_up(const Arch& arch, uint32_t footprint, int64_t samples) const;
};

enum class Outliers { dropped, kept };

/// Under these, StarPU times every task, follows the steering, and reads and writes only in the folder.
Properties steering_variables(const std::filesystem::path& folder, const std::string& host,
                              Outliers outliers);

}  // namespace perfcal::starpu
