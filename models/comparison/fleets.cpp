#include "models/comparison/fleets.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/node_list.h"

namespace perfcal {
namespace {

constexpr size_t most_pooled_nodes = 24;
constexpr size_t most_odd_nodes = 20;

using Place = std::tuple<std::string, std::string, std::string, bool>;

/// Evenly spread, and the same of the same nodes.
std::vector<const Node*> sample_of(const std::vector<const Node*>& nodes) {
    const size_t count = std::min(nodes.size(), most_pooled_nodes);
    std::vector<const Node*> sample;
    for (size_t i = 0; i < count; ++i) sample.push_back(nodes[i * nodes.size() / count]);
    return sample;
}

void add_runs(RunSet& set, const RunSet& node) {
    for (const auto& run : node.runs) {
        if (std::ranges::count(set.runs, run.id, &StoredRun::id) == 0) set.runs.push_back(run);
    }
}

/// A series has the times of every node that passed it, and a failure only if none did.
void pool_nodes(const FleetSide& side, const std::vector<const Node*>& nodes, const std::string& suffix,
                RunSet& set) {
    std::map<Place, size_t> places;
    int processes = 0;
    for (const Node* node : sample_of(nodes)) {
        RunSet own = side.load(*node);
        add_runs(set, own);
        const int first_process = processes;
        for (auto& series : own.series) {
            SeriesRecord& record = series.record;
            record.device = kind_of(record.device);
            record.device.id += suffix;
            for (auto& time : series.times)
                processes = std::max(processes, 1 + (time.process += first_process));
            const auto [place, is_new] = places.try_emplace(
                {record.device.id, record.codelet.name, record.variant, record.loaded}, set.series.size());
            if (is_new) {
                set.series.push_back(std::move(series));
            } else if (SeriesResults& kept = set.series[place->second]; kept.failure && !series.failure) {
                kept = std::move(series);
            } else if (!series.failure && has_same_sources(kept.record, record)) {
                kept.times.insert(kept.times.end(), series.times.begin(), series.times.end());
            }
        }
    }
}

using Concerns = std::set<std::pair<std::string, std::string>>;  // a device, and a codelet or nothing for all

void add_alone(const FleetSide& side, const Node& node, const Concerns& concerns, RunSet& set) {
    RunSet own = side.load(node);
    add_runs(set, own);
    for (auto& series : own.series) {
        DeviceIdentity& device = series.record.device;
        if (!concerns.contains({device.id, series.record.codelet.name}) &&
            !concerns.contains({device.id, ""}))
            continue;
        device = kind_of(device);
        device.id += "@" + node.host;
        set.series.push_back(std::move(series));
    }
}

Concerns faults_of(const Node* node) {
    Concerns faults;
    if (node == nullptr) return faults;
    for (const auto& series : node->series) {
        if (series.has_fault())
            faults.emplace(series.device.substr(0, series.device.find('@')), series.codelet);
    }
    return faults;
}

bool has_same_hardware(const Node& a, const Node& b) {
    return std::ranges::equal(a.devices, b.devices, [](const DeviceIdentity& x, const DeviceIdentity& y) {
        return x.id == y.id && x.name == y.name;
    });
}

std::string names_of(const std::vector<const Node*>& nodes) {
    std::set<std::string> hosts;
    for (const Node* node : nodes) hosts.insert(node->host);
    return fold_node_list(hosts);
}

}  // namespace

FleetPair::FleetPair(FleetSide before, FleetSide after)
    : earlier{before.name}, later{after.name}, before_(std::move(before)), after_(std::move(after)) {
    for (const auto& node : before_.nodes) earlier_nodes_[node.host] = &node;
    const std::vector<NodeGroup> groups = group_nodes(after_.nodes);
    for (size_t i = 0; i < groups.size(); ++i) {
        add_group(groups[i], groups.size() > 1 ? fmt::format("@group{}", i + 1) : "");
        add_odd_nodes(groups[i]);
    }
    std::map<std::string, const Node*> gone = earlier_nodes_;
    for (const auto& node : after_.nodes) gone.erase(node.host);
    // With no node in common, they are two sets of machines and nothing has gone.
    if (!gone.empty() && gone.size() < earlier_nodes_.size()) {
        std::vector<const Node*> nodes;
        for (const auto& [host, node] : gone) nodes.push_back(node);
        shortfalls_.push_back(fmt::format("{} has no run of {}", after_.name, names_of(nodes)));
    }
    if (earlier.runs.empty()) add_runs(earlier, before_.load(before_.nodes.front()));
    // The largest group's first run speaks for the system.
    std::ranges::reverse(earlier.runs);
    std::ranges::reverse(later.runs);
}

/// The same nodes or, failing that, those of the same hardware.
std::vector<const Node*> FleetPair::counterparts(const NodeGroup& group) const {
    std::vector<const Node*> found;
    for (const Node* node : group.nodes) {
        if (earlier_nodes_.contains(node->host)) found.push_back(earlier_nodes_.at(node->host));
    }
    if (!found.empty()) return found;
    for (const auto& node : before_.nodes) {
        if (has_same_hardware(node, *group.nodes.front())) found.push_back(&node);
    }
    return found;
}

void FleetPair::add_group(const NodeGroup& group, const std::string& suffix) {
    const std::vector<const Node*> old_nodes = counterparts(group);
    pool_nodes(before_, old_nodes, suffix, earlier);
    pool_nodes(after_, group.nodes, suffix, later);
    caveats_.push_back(
        fmt::format("{} is {}, {}", suffix.empty() ? after_.name : suffix.substr(1), names_of(group.nodes),
                    old_nodes.empty() ? "with nothing to be compared with"
                                      : fmt::format("against {} earlier nodes", old_nodes.size())));
    for (const auto& [node, device, codelets, reason] : group.lacks) {
        const auto old = earlier_nodes_.find(node->host);
        const bool was_there =
            device.empty() || (old != earlier_nodes_.end() &&
                               std::ranges::count(old->second->devices, device, &DeviceIdentity::id) != 0);
        if (was_there)
            shortfalls_.push_back(fmt::format(
                "{}{}{}: {}", node->host, device.empty() ? "" : " is missing results on ", device, reason));
    }
}

void FleetPair::add_odd_nodes(const NodeGroup& group) {
    struct Odd {
        const Node* now;
        const Node* then;
        Concerns concerns;
        bool has_new_fault;
    };
    std::vector<Odd> all;
    for (const Node* node : group.nodes) {
        const Node* then = earlier_nodes_.contains(node->host) ? earlier_nodes_.at(node->host) : nullptr;
        Odd odd{node, then, faults_of(node), !std::ranges::includes(faults_of(then), faults_of(node))};
        for (const auto& slowdown : group.speeds.slowdowns) {
            if (slowdown.node == node && then != nullptr)
                odd.concerns.emplace(slowdown.device,
                                     slowdown.series != nullptr ? slowdown.series->codelet : "");
        }
        if (!odd.concerns.empty()) all.push_back(std::move(odd));
    }
    std::ranges::stable_sort(all, std::greater{}, &Odd::has_new_fault);
    for (const auto& odd : std::span(all).first(std::min(all.size(), most_odd_nodes))) {
        if (odd.then != nullptr) add_alone(before_, *odd.then, odd.concerns, earlier);
        add_alone(after_, *odd.now, odd.concerns, later);
    }
    if (!group.speeds.slowdowns.empty() || all.size() > most_odd_nodes) {
        std::vector<const Node*> nodes;
        for (const auto& odd : all) nodes.push_back(odd.now);
        for (const auto& slowdown : group.speeds.slowdowns) nodes.push_back(slowdown.node);
        caveats_.push_back(fmt::format("`perfcal fleet` names {}", names_of(nodes)));
    }
}

void FleetPair::annotate(RunComparison& comparison) const {
    std::erase_if(comparison.caveats, [](const std::string& each) {
        return each.starts_with("different hardware, the machine: host");
    });
    comparison.caveats.insert(comparison.caveats.begin(), caveats_.begin(), caveats_.end());
    for (const auto& shortfall : shortfalls_) comparison.fall_short(shortfall);
}

}  // namespace perfcal
