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
/// that machine's processes. A node that fails, or has become slower than its group was, also has devices of
/// its own there, named like "cuda0@node7".
class FleetPair {
public:
    FleetPair(FleetSide before, FleetSide after);

    /// Adds what only the fleets can tell.
    void annotate(RunComparison& comparison) const;

    RunSet earlier;
    RunSet later;

private:
    using HostsByPlace =
        std::map<std::pair<std::string, std::string>, std::set<std::string>>;  // codelet and device

    void add_group(const NodeGroup& group, const std::string& suffix);
    void add_odd_nodes(const NodeGroup& group);
    void note_gaps(const Node& node);
    void note_new_faults(const Node& now, const Node* then);
    void note_if_uncompared(const Node& node, const std::string& device, const std::string& codelet);
    std::vector<Slowdown> new_slowdowns(const NodeGroup& group) const;
    std::vector<const Node*> counterparts(const NodeGroup& group) const;

    FleetSide before_;
    FleetSide after_;
    std::map<std::string, const Node*> earlier_nodes_;
    std::vector<std::string> caveats_;
    std::vector<std::string> shortfalls_;
    HostsByPlace dropped_;
    HostsByPlace disturbed_;
    HostsByPlace uncompared_;  ///< that newly fail or are slower, where `later` does not have that device
    std::vector<Slowdown> slowdowns_;  ///< against the earlier nodes, of nodes that were not slow then
};

}  // namespace perfcal
