#pragma once

#include <set>

#include "formats/starpu/model_file.h"

namespace perfcal::starpu {

/// What an export has to say of one implementation on one device.
struct Revision {
    Predictions predictions;

    /// Where an earlier export's entries no longer hold: at these footprints, or at all.
    std::set<uint32_t> refused;
    bool is_all_refused = false;
};

/// By type of worker and index of device, in the order of the application's implementations.
using Revisions = std::map<std::pair<WorkerType, int>, std::vector<Revision>>;

struct EntryCounts {
    size_t added = 0;
    size_t withdrawn = 0;
};

/// All else in the file stays.
EntryCounts revise(ModelFile& file, const Revisions& revisions);

}  // namespace perfcal::starpu
