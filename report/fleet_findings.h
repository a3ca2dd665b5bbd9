#pragma once

#include "core/json.h"
#include "models/fleet/fleet.h"
#include "models/health/standing.h"
#include "report/wording.h"

namespace perfcal {

/// What is wrong with a fleet's nodes, in words and as JSON.
class FleetFindings {
public:
    /// Nodes of which the same is said share one.
    struct Line {
        std::string mark;
        std::string text;
        std::vector<std::string> notes;
        std::set<std::string> hosts;
    };

    void add_group(const NodeGroup& group);
    void add_standing(const std::string& host, const Standing& standing);
    void add_missing(const std::string& host, const std::string& device,
                     const std::set<std::string>& codelets, const std::string& reason);

    std::vector<Line> lines;
    Json rows = Json::array();
    std::set<std::string> named;

    /// Of the nodes that may be slow for all that is known. They have lines, and are not named.
    Json disturbed_rows = Json::array();
    std::set<std::string> disturbed;

private:
    void add(Json row, Line line);
    void add_line(const std::string& host, Line line);
    void add_disturbed(const DisturbedDevice& device);
    void add_failure(const Node& node, const NodeSeries& series);
    void add_slowdown(const Slowdown& slowdown, const NodeGroup& group);

    std::map<std::string, size_t> place_of_line_;
};

/// The last word on a fleet of which no node is named.
std::string describe_unnamed(const FleetFindings& findings);

/// "Checked: 14 healthy; 1 degraded (gpu07)."; empty if no node has had a check.
std::string describe_verdicts(const std::map<std::string, Standing>& standings);

std::set<std::string> hosts_of(const NodeGroup& group);

/// A group's nodes, and then its devices and how it differs from the first.
Item describe_group(const std::vector<NodeGroup>& groups, size_t place);

}  // namespace perfcal
