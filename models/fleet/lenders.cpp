#include <algorithm>

#include "models/fleet/fleet.h"

namespace perfcal {
namespace {

/// What one node has of one codelet on one device.
struct NodeCoverage {
    int variants = 0;
    size_t times = 0;
};

}  // namespace

std::vector<Lender> choose_lenders(const NodeGroup& group) {
    std::set<std::pair<const Node*, std::string>> slow;
    for (const auto& slowdown : group.speeds.slowdowns) slow.emplace(slowdown.node, slowdown.device);
    std::set<std::pair<const Node*, std::string>> faulty;
    std::map<std::pair<std::string, std::string>, std::map<const Node*, NodeCoverage>> coverages;
    for (const Node* node : group.nodes) {
        for (const auto& series : node->series) {
            if (series.has_fault()) faulty.emplace(node, series.device);
            NodeCoverage& coverage = coverages[{series.codelet, series.device}][node];
            if (!series.gives_model || series.failure) continue;
            ++coverage.variants;
            coverage.times += series.times.size();
        }
    }
    std::vector<Lender> lenders;
    for (const auto& [place, of_node] : coverages) {
        const std::string& device = place.second;
        size_t most_times = 0;
        for (const auto& [node, coverage] : of_node) most_times = std::max(most_times, coverage.times);
        const auto rank = [&](const std::pair<const Node* const, NodeCoverage>& each) {
            const auto& [node, coverage] = each;
            const auto score = group.speeds.outlier_scores.find({node, device});
            return std::tuple(
                slow.contains({node, device}), coverage.variants == 0, faulty.contains({node, device}),
                -coverage.variants, 2 * coverage.times < most_times,
                score != group.speeds.outlier_scores.end() ? score->second : 1, std::string_view(node->host));
        };
        const Node* best = std::ranges::min_element(of_node, {}, rank)->first;
        if (!slow.contains({best, device}))
            lenders.push_back({place.first, device, best->host, static_cast<int>(group.nodes.size())});
    }
    return lenders;
}

}  // namespace perfcal
