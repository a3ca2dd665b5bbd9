#pragma once

#include <functional>

#include "models/comparison/comparison.h"
#include "models/fleet/fleet.h"

namespace perfcal {

/// One side of a comparison that has several nodes.
struct FleetSide {
    std::string name;
    std::vector<Node> nodes;
    std::function<RunSet(const Node&)> load;
};

/// Two fleets as two sets of runs, in which each of the later fleet's groups is one machine and its nodes are
/// that machine's processes. A node that fails, or is slower than its siblings, also has devices of its own
/// there, named like "cuda0@node7".
class FleetPair {
public:
    FleetPair(FleetSide before, FleetSide after);

    /// Adds what only the fleets can tell.
    void annotate(RunComparison& comparison) const;

    RunSet earlier;
    RunSet later;

private:
    void add_group(const NodeGroup& group, const std::string& suffix);
    void add_odd_nodes(const NodeGroup& group);
    std::vector<const Node*> counterparts(const NodeGroup& group) const;

    FleetSide before_;
    FleetSide after_;
    std::map<std::string, const Node*> earlier_nodes_;
    std::vector<std::string> caveats_;
    std::vector<std::string> shortfalls_;
};

}  // namespace perfcal
