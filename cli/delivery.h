#pragma once

#include "cli/commands/commands.h"
#include "cli/output.h"
#include "models/comparison/comparison.h"

namespace perfcal {

/// Throws `Error` for options that cannot be met, before anything has been measured.
void check_delivery(const CommonOptions& common, const Delivery& options, bool has_comparison = true);

/// Prints it, writes the files that were asked for, and returns the verdict's status. `more` adds to the
/// JSON.
ExitStatus deliver_comparison(const CommonOptions& common, const Delivery& options,
                              const RunComparison& comparison, const Json& more);

}  // namespace perfcal
