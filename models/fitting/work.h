#pragma once

#include <functional>

#include "core/codelet_info.h"
#include "models/families/observations.h"
#include "models/table/time_table.h"

namespace perfcal {

/// What a codelet does at given sizes; 0 where that is not known.
struct Work {
    std::function<double(const Sizes&)> flops = [](const Sizes& /*sizes*/) { return 0.0; };
    std::function<double(const Sizes&)> bytes = flops;
};

/// As its manifest gives it. The codelet must outlive the result.
inline Work declared_work(const CodeletInfo& codelet) {
    return {std::bind_front(&CodeletInfo::flops_at, &codelet),
            std::bind_front(&CodeletInfo::bytes_at, &codelet)};
}

/// Where the observations lie, and how time grows beyond them: as the codelet's declared work does, or else
/// as the times suggest. `law_exponent` is that of a power law that fits them closely, or 0.
TimeTable::Range range_of(const Work& work, const Observations& observations, double law_exponent);

}  // namespace perfcal
