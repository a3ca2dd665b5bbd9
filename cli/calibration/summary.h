#pragma once

#include "cli/measuring/session.h"
#include "cli/output.h"
#include "serve/model_store.h"

namespace perfcal {

// How a calibration went.

/// Failures first, then a table of rates, in about a screen.
void print_summary(const Session& session, const std::vector<FittedModel>& models);

Json summary_json(const Session& session, const std::vector<FittedModel>& models);

}  // namespace perfcal
