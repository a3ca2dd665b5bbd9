#pragma once

#include "models/fleet/node.h"

namespace perfcal {

/// One size of one series on a node, beside the median of its group.
struct SlowCell {
    const NodeSeries* series = nullptr;
    const NodeSeries::Time* time = nullptr;
    double typical_us = 0;
};

struct Slowdown {
    const Node* node = nullptr;
    std::string device;
    const NodeSeries* series = nullptr;  ///< null if the whole device is slow
    double effect = 0;                   ///< as a share of the group's time
    std::vector<SlowCell> cells;         ///< a few that show it
};

struct SiblingComparison {
    std::vector<Slowdown> slowdowns;

    /// For each node and device, how far its series lie from the group's on average, as a logarithm.
    std::map<std::pair<const Node*, std::string>, double> outlier_scores;

    /// How much longer than the group's each series takes, as a logarithm: on the clock and at the sizes that
    /// named it, or else at all sizes, on the device's clock if it has one.
    std::map<const NodeSeries*, double> excess;
};

/// With fewer, there is no telling which is the odd one.
inline constexpr size_t fewest_siblings = 3;

/// Of nodes that should be equally fast. Newcomers are judged by the others' standard, and have no part in
/// it.
SiblingComparison compare_siblings(const std::vector<const Node*>& nodes,
                                   const std::vector<const Node*>& newcomers = {});

}  // namespace perfcal
