#pragma once

#include "engine/request.h"
#include "engine/series.h"

namespace perfcal::engine {

// A twin is a series whose code also runs on an identical card before its own, in the series that is its
// lead. While their times agree, only the lead is refined, and both are served by its model.

/// Gives each twin its lead. The series have measured their first size.
void find_twins(const std::vector<Series*>& all, const Request& request);

enum class Agreement { untested, agrees, in_doubt, differs };

/// By the twin's largest size, which the lead must have too, and at which the launch must be a small part of
/// the time. They may differ by twice the target error. It is `in_doubt` until a few visits have all differed
/// by more.
Agreement agreement_of(const Series& twin, double target_error);

}  // namespace perfcal::engine
