#include "models/fleet/fleet.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfcal {
namespace {

/// Equal for equal devices.
std::string print_of(const DeviceIdentity& device) {
    std::string text = fmt::format("{}\n{}\n{}", device.id, device.name, device.driver);
    for (const auto* properties : {&device.hardware, &device.software}) {
        for (const auto& [name, value] : *properties) text += fmt::format("\n{}={}", name, value);
    }
    // Only the part of a fingerprint that every format has.
    for (const auto& [path, print] : device.files) text += fmt::format("\n{}={:.16}", path, print);
    return text;
}

std::string why_absent(const Node& node, const DeviceIdentity& device) {
    for (const auto& absence : node.absent) {
        if (absence.device == device.id || absence.device == device.backend) return absence.reason;
    }
    return "its runs have nothing on it";
}

using SeriesName = std::tuple<std::string, std::string, std::string>;  // device, codelet and variant

void add_lacks(const Node& node, const std::vector<SeriesName>& usual, NodeGroup& group) {
    std::set<std::string> absent;
    for (const auto& device : group.devices) {
        if (std::ranges::count(node.devices, device) >= std::ranges::count(group.devices, device)) continue;
        if (absent.insert(device.id).second)
            group.lacks.push_back({&node, device.id, {}, why_absent(node, device)});
    }
    std::map<SeriesName, const NodeSeries*> own;
    for (const auto& series : node.series) own[{series.device, series.codelet, series.variant}] = &series;
    std::map<std::pair<std::string, std::string>, std::set<std::string>> lacking;
    for (const auto& place : usual) {
        const auto& [device, codelet, variant] = place;
        const auto found = own.find(place);
        if (absent.contains(device) || (found != own.end() && found->second->has_run())) continue;
        lacking[{device, found != own.end() ? found->second->failure.value().cause : "not measured"}].insert(
            codelet);
    }
    for (const auto& [why, codelets] : lacking)
        group.lacks.push_back({&node, why.first, codelets, why.second});
    if (!node.is_finished) group.lacks.push_back({&node, "", {}, "its last run did not finish"});
}

void find_lacks(NodeGroup& group) {
    std::map<SeriesName, std::set<const Node*>> holders;
    for (const Node* node : group.nodes) {
        for (const auto& series : node->series) {
            if (series.was_asked_for && series.has_run())
                holders[{series.device, series.codelet, series.variant}].insert(node);
        }
    }
    std::vector<SeriesName> usual;
    for (const auto& [place, nodes] : holders) {
        if (2 * nodes.size() > group.nodes.size()) usual.push_back(place);
    }
    for (const Node* node : group.nodes) add_lacks(*node, usual, group);
}

void add_disturbed(const Node& node, NodeGroup& group) {
    std::map<std::string, std::vector<const NodeSeries*>> of_device;
    for (const auto& series : node.series) {
        if (!series.failure) of_device[series.device].push_back(&series);
    }
    for (auto& [device, all] : of_device) {
        const size_t clean =
            std::erase_if(all, [](const NodeSeries* each) { return each->left_out_for == 0; });
        if (all.size() < clean) continue;
        DisturbedDevice& disturbed = group.disturbed.emplace_back(DisturbedDevice{&node, device});
        for (const NodeSeries* series : all) {
            disturbed.codelets.insert(series->codelet);
            disturbed.tags |= series->left_out_for;
        }
    }
}

/// The commonest among the other nodes that ran the series; null if none is known.
const Properties* typical_environment(const NodeSeries& own, const NodeGroup& group) {
    std::map<Properties, int> counts;
    const Properties* typical = nullptr;
    int most = 0;
    for (const Node* node : group.nodes) {
        for (const auto& series : node->series) {
            if (&series == &own || series.failure || !series.environment ||
                std::tie(series.codelet, series.variant, series.device, series.code) !=
                    std::tie(own.codelet, own.variant, own.device, own.code))
                continue;
            if (const int count = ++counts[*series.environment]; count > most) {
                most = count;
                typical = &*series.environment;
            }
        }
    }
    return typical;
}

}  // namespace

uint8_t disturbances_behind(const Slowdown& slowdown) {
    uint8_t tags = 0;
    for (const auto& series : slowdown.node->series) {
        if (slowdown.series != nullptr ? &series == slowdown.series : series.device == slowdown.device)
            tags |= series.disturbances;
    }
    return tags;
}

std::map<std::string, OddVariable> odd_variables_behind(const Slowdown& slowdown, const NodeGroup& group) {
    std::map<std::string, OddVariable> odd;
    for (const auto& cell : slowdown.cells) {
        const std::optional<Properties>& own = cell.series->environment;
        const Properties* typical = typical_environment(*cell.series, group);
        if (!own || typical == nullptr) continue;
        Properties all = *own;
        all.insert(typical->begin(), typical->end());
        for (const auto& [name, any] : all) {
            const OddVariable variable{value_of(*own, name), value_of(*typical, name)};
            if (variable.value != variable.typical) odd.emplace(name, variable);
        }
    }
    return odd;
}

std::vector<NodeGroup> group_nodes(const std::vector<Node>& nodes) {
    using Alike = std::pair<std::multiset<std::string>, std::vector<const Node*>>;
    std::map<std::multiset<std::string>, std::vector<const Node*>> by_devices;
    for (const auto& node : nodes) {
        std::multiset<std::string> prints;
        for (const auto& device : node.devices) prints.insert(print_of(device));
        by_devices[prints].push_back(&node);
    }
    std::vector<Alike> sets(by_devices.begin(), by_devices.end());
    std::ranges::stable_sort(sets, std::greater{}, [](const Alike& each) { return each.second.size(); });

    std::vector<NodeGroup> groups;
    std::vector<const Alike*> founders;
    for (const auto& set : sets) {
        const auto whole = std::ranges::find_if(founders, [&](const Alike* other) {
            return 2 * set.second.size() <= other->second.size() &&
                   std::ranges::includes(other->first, set.first);
        });
        if (whole != founders.end()) {
            std::ranges::copy(set.second, std::back_inserter(groups[whole - founders.begin()].nodes));
        } else {
            founders.push_back(&set);
            groups.push_back({set.second.front()->devices, set.second});
        }
    }
    for (auto& group : groups) {
        std::ranges::sort(group.nodes, {}, &Node::host);
        find_lacks(group);
        group.speeds = compare_siblings(group.nodes);
        if (group.nodes.size() < fewest_siblings) continue;
        for (const Node* node : group.nodes) add_disturbed(*node, group);
    }
    return groups;
}

}  // namespace perfcal
