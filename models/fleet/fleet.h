#pragma once

#include <set>

#include "models/fleet/siblings.h"

namespace perfcal {

/// What a node lacks that most of its group has.
struct MissingResults {
    const Node* node = nullptr;
    std::string device;              ///< empty if it is the run's end
    std::set<std::string> codelets;  ///< empty if it is the whole device
    std::string reason;
};

/// A node's device whose speed is unknown, as half or more of its series have lost half of their times.
struct DisturbedDevice {
    const Node* node = nullptr;
    std::string device;
    std::set<std::string> codelets;
    uint8_t tags = 0;
};

/// Nodes of the same hardware and stack. It points into the nodes.
struct NodeGroup {
    std::vector<DeviceIdentity> devices;
    std::vector<const Node*> nodes;  ///< by name
    std::vector<MissingResults> lacks;
    SiblingComparison speeds;
    std::vector<DisturbedDevice> disturbed;  ///< only where there are enough nodes to compare
};

/// The largest first. Nodes that have only some of a group's devices belong to it, and lack the others,
/// unless they are over half as many.
std::vector<NodeGroup> group_nodes(const std::vector<Node>& nodes);

/// The tags of what disturbed the node's times on the device that is slow.
uint8_t disturbances_behind(const Slowdown& slowdown);

/// An environment variable's value on one node and on most of its siblings; empty where it is not set.
struct OddVariable {
    std::string value;
    std::string typical;
};

/// By name, of the series that show the slowdown.
std::map<std::string, OddVariable> odd_variables_behind(const Slowdown& slowdown, const NodeGroup& group);

/// For each codelet and device of the group, the sound node whose times are nearest to the group's.
std::vector<Lender> choose_lenders(const NodeGroup& group);

}  // namespace perfcal
