#pragma once

#include "models/validation.h"
#include "serve/pool.h"
#include "serve/query/lookup.h"
#include "serve/serving.h"

namespace perfcal {

/// For each variant of each codelet's last manifest on each device: its open failure, or else its newest
/// series.
std::vector<const SeriesResults*> latest_series(const std::vector<SeriesResults>& all);

/// Those of `latest_series` that passed and have times in these conditions, each alone. They are all that
/// there is to show of a variant that was only qualified.
std::vector<Pool> latest_pools(const std::vector<SeriesResults>& all, const Conditions& conditions);

/// The codelets that could have a model and have none, on each device that this host has been measured with.
std::vector<std::pair<std::string, DeviceIdentity>> missing_models(const std::vector<SeriesResults>& all,
                                                                   Cache cache, const CodeletFinder& finder);

/// What the validations among `stored`, which is oldest first, say of a pool's model: the newest that could
/// tell, or else the newest. Nothing if there has been none since the pool's last run.
std::optional<Validation> stored_validation(const Pool& pool, const TimeTable& table,
                                            const std::vector<SeriesResults>& stored);

}  // namespace perfcal
