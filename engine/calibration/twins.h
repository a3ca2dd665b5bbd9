#pragma once

#include "engine/request.h"
#include "engine/series.h"

namespace perfcal::engine {

// A twin is a series whose code also runs on an identical card before its own, in the series that is its
// lead. While their times agree, only the lead is refined, and both are served by its model.

/// Gives each twin its lead. The series have measured their first size.
void find_twins(const std::vector<Series*>& all, const Request& request);

enum class Agreement { untested, agrees, in_doubt, differs };

struct TwinComparison {
    Agreement agreement = Agreement::untested;
    Sizes doubted;  ///< where they differ, until a few visits have all done so
};

/// By this run's times on every clock and in every cache state, at all the sizes that both have. They may
/// differ by twice the target error and a part of a launch. The twin's largest size must be among them, and
/// on some clock take much longer than a launch.
TwinComparison compare_with_lead(const Series& twin, double target_error);

/// The smallest of the lead's sizes that could show whether the twin agrees; if none could, its largest.
Sizes telling_sizes(const Series& twin);

}  // namespace perfcal::engine
