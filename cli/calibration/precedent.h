#pragma once

#include "cli/commands/commands.h"
#include "cli/measuring/series.h"
#include "db/database.h"

namespace perfcal {

// Two of the reasons for measuring a series, which need no remark if they are every series'.
inline constexpr const char* never_measured = "it has no model";
inline constexpr const char* forced = "--force";

/// A short budget left it at the bottom of its range.
inline constexpr const char* barely_measured = "its model has too few sizes";

/// Gives each series the served model of its code, if there is one, and says why it must be measured if that
/// will not do. The others need only a spot check.
void find_precedents(Database& database, const std::vector<Series*>& all, const CalibrateOptions& options);

}  // namespace perfcal
