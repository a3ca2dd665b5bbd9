#pragma once

#include "db/database.h"
#include "engine/request.h"
#include "engine/series.h"

namespace perfcal::engine {

/// Gives each series the served model of its code, if there is one, and says why it must be measured if that
/// will not do. The others need only a spot check.
void find_earlier_models(Database& database, const std::vector<Series*>& all, const Request& request);

}  // namespace perfcal::engine
