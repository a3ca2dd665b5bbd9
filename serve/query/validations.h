#pragma once

#include "models/validation.h"
#include "serve/pool.h"

namespace perfcal {

/// What the validations among `stored`, which is oldest first, say of a pool's model: the newest that could
/// tell, or else the newest. Nothing if there has been none since the pool's last run.
std::optional<Validation> stored_validation(const Pool& pool, const TimeTable& table,
                                            const std::vector<SeriesResults>& stored);

}  // namespace perfcal
