#pragma once

#include <functional>

#include "core/tuning.h"
#include "engine/search/finals.h"

namespace perfcal::tune {

/// Whether the configuration may run at the sizes whose product lies between these two.
using Covers = std::function<bool(const Configuration&, double above, double below)>;

/// A few ranges, each with a configuration that is nearly the best throughout. A pinned size gets its own
/// winner. `finals` go from the smallest size. Sizes far from all of them keep what `earlier` gives, if
/// given.
Tuning choose_ranges(const std::vector<Finals>& finals, const Covers& covers, const Configuration& baseline,
                     const std::optional<Tuning>& earlier);

}  // namespace perfcal::tune
