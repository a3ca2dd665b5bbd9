#include <algorithm>

#include "models/fleet/fleet.h"

namespace perfcal {
namespace {

/// What one node has of one codelet on one device.
struct Offer {
    int variants = 0;
    size_t times = 0;
};

}  // namespace

std::vector<Lender> choose_lenders(const NodeGroup& group) {
    std::set<std::pair<const Node*, std::string>> slow;
    for (const auto& slowdown : group.speeds.slowdowns) slow.emplace(slowdown.node, slowdown.device);
    std::set<std::pair<const Node*, std::string>> faulty;
    std::map<std::pair<std::string, std::string>, std::map<const Node*, Offer>> offers;
    for (const Node* node : group.nodes) {
        for (const auto& series : node->series) {
            if (series.has_fault()) faulty.emplace(node, series.device);
            Offer& offer = offers[{series.codelet, series.device}][node];
            if (!series.gives_model || series.failure) continue;
            ++offer.variants;
            offer.times += series.times.size();
        }
    }
    std::vector<Lender> lenders;
    for (const auto& [place, of_node] : offers) {
        const std::string& device = place.second;
        size_t most_times = 0;
        for (const auto& [node, offer] : of_node) most_times = std::max(most_times, offer.times);
        const auto rank = [&](const std::pair<const Node* const, Offer>& each) {
            const auto& [node, offer] = each;
            const auto oddness = group.speeds.oddness.find({node, device});
            return std::tuple(slow.contains({node, device}), offer.variants == 0,
                              faulty.contains({node, device}), -offer.variants, 2 * offer.times < most_times,
                              oddness != group.speeds.oddness.end() ? oddness->second : 1,
                              std::string_view(node->host));
        };
        const Node* best = std::ranges::min_element(of_node, {}, rank)->first;
        if (!slow.contains({best, device}))
            lenders.push_back({place.first, device, best->host, static_cast<int>(group.nodes.size())});
    }
    return lenders;
}

}  // namespace perfcal
