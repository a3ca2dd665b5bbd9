#pragma once

#include "models/families/observations.h"
#include "models/points.h"

namespace perfcal {

enum class PointKind {
    sound,
    isolated,  ///< may be true of its own size, but says nothing of its neighbours
    outlier,   ///< a disturbance: not even true of its own size
};

struct Screened {
    std::vector<PointKind> kinds;  ///< of each point
    Observations sound;
};

/// Sets aside the points that disagree with those around them, before any family can bend towards them.
Screened screen(const Points& points);

}  // namespace perfcal
