#pragma once

#include <set>

#include "serve/staleness.h"

namespace perfcal {

/// The series of one codelet on one device, oldest first.
using Group = std::vector<const SeriesResults*>;

/// Whether the series ran the code that had failed, on that host and at that size, and got it right.
bool passes_where_other_failed(const SeriesResults& series, const SeriesResults& failed);

/// The series in which the subject's code failed on its host, in any configuration, and has not passed at
/// that size since. Oldest first.
Group open_failures(const Group& group, const SeriesResults& subject);

/// The gravest of those in the configuration that the subject has at that size: a wrong result, else the
/// last. Null if there is none.
const SeriesResults* open_failure(const Group& group, const SeriesResults& subject);

/// Those of the subject's configurations that have an open wrong result. That is all of them if a version of
/// the variant has one that is nearer to what would run now, as after an upgrade or an edit.
std::set<Configuration> wrong_configurations(const Group& group, const SeriesResults& subject,
                                             Staleness& staleness);

}  // namespace perfcal
