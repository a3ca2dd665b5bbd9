#include "models/comparison/fleets.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "core/node_list.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t most_pooled_nodes = 24;
constexpr size_t most_odd_nodes = 20;
constexpr double much_worse = 1.15;  // than a node that was slow already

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

using Scope = std::set<std::pair<std::string, std::string>>;  // a device, and a codelet or nothing for all

void add_alone(const FleetSide& side, const Node& node, const Scope& concerns, RunSet& set) {
    RunSet own = side.load(node);
    add_runs(set, own);
    const bool has_other_cards = !own.other_cards.empty();
    own.include_other_cards();
    for (auto& series : own.series) {
        DeviceIdentity& device = series.record.device;
        const std::string id = plain_id(device.id);
        if (!concerns.contains({id, series.record.codelet.name}) && !concerns.contains({id, ""})) continue;
        // Ranks come in any order, so only their cards' UUIDs can pair them.
        if (!has_other_cards) device = kind_of(device);
        device.id += "@" + node.host;
        set.single_nodes.insert(device.id);
        set.series.push_back(std::move(series));
    }
}

Scope faults_of(const Node* node) {
    Scope faults;
    if (node == nullptr) return faults;
    for (const auto& series : node->series) {
        if (series.has_fault()) faults.emplace(plain_id(series.device), series.codelet);
    }
    return faults;
}

/// One process cannot show a slowdown by itself, but it can beside all the earlier nodes. It has no interval.
void mark_slower(const std::string& device, double effect, const SlowCell& slow, RunComparison& comparison) {
    const auto pair = std::ranges::find_if(comparison.series, [&](const SeriesChange& each) {
        const SeriesRecord& record = each.record();
        return each.after != nullptr && record.device.id == device &&
               record.codelet.name == slow.series->codelet && record.variant == slow.series->variant;
    });
    if (pair == comparison.series.end() || pair->after->has_fault()) return;
    if (pair->before == nullptr) {
        const std::string reason =
            fmt::format("{} is {} slower than its group, and has no earlier run", device, percent(effect));
        if (std::ranges::count(comparison.shortfalls, reason) == 0) comparison.fall_short(reason);
        return;
    }
    const Sizes sizes(slow.time->sizes.begin(),
                      slow.time->sizes.begin() + std::ssize(slow.series->size_names));
    auto cell = std::ranges::find(pair->cells, sizes, &CellChange::sizes);
    if (cell == pair->cells.end()) cell = pair->cells.emplace(cell);
    if (cell->change == Change::slower) return;
    *cell = {.sizes = sizes,
             .clock = slow.time->clock,
             .cache = slow.time->cache,
             .before = {slow.typical_us, 1},
             .after = {slow.time->time_us, 1},
             .change = Change::slower,
             .effect = slow.time->time_us / slow.typical_us - 1};
    pair->status = SeriesStatus::compared;
    comparison.verdict = Verdict::regression;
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
    for (const auto& slowdown : slowdowns_) {
        for (const auto& cell : slowdown.cells)
            note_if_uncompared(*slowdown.node, slowdown.device, cell.series->codelet);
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
    for (const Node* node : group.nodes) note_gaps(*node);
    for (const auto& [node, device, codelets, tags] : group.disturbed) {
        for (const auto& codelet : codelets) disturbed_[{codelet, plain_id(device)}].insert(node->host);
    }
}

void FleetPair::note_gaps(const Node& node) {
    if (!node.is_finished) shortfalls_.push_back(fmt::format("the run of {} did not finish", node.host));
    if (!earlier_nodes_.contains(node.host)) return;
    const auto places_of = [](const Node& each) {
        std::set<std::pair<std::string, std::string>> places;
        for (const auto& series : each.series) {
            if (series.was_asked_for && series.has_run()) places.emplace(series.codelet, series.device);
        }
        return places;
    };
    const auto places = places_of(node);
    for (const auto& place : places_of(*earlier_nodes_.at(node.host))) {
        if (!places.contains(place)) dropped_[place].insert(node.host);
    }
}

std::vector<Slowdown> FleetPair::new_slowdowns(const NodeGroup& group) const {
    std::vector<Slowdown> all = compare_siblings(counterparts(group), group.nodes).slowdowns;
    const std::set<const Node*> present(group.nodes.begin(), group.nodes.end());
    const auto key_of = [](const Slowdown& each) {
        return std::tuple(each.node->host, each.device, each.series != nullptr ? each.series->codelet : "");
    };
    std::map<std::tuple<std::string, std::string, std::string>, double> known;
    for (const auto& each : all) {
        if (!present.contains(each.node)) known[key_of(each)] = each.effect;
    }
    std::erase_if(all, [&](const Slowdown& each) {
        const auto then = known.find(key_of(each));
        return !present.contains(each.node) ||
               (then != known.end() && 1 + each.effect < much_worse * (1 + then->second));
    });
    return all;
}

void FleetPair::add_odd_nodes(const NodeGroup& group) {
    struct OddNode {
        const Node* now;
        const Node* then;
        Scope concerns;
        int urgency = 0;
    };
    std::map<std::string, OddNode> of_host;
    for (const Node* node : group.nodes) {
        const Node* then = earlier_nodes_.contains(node->host) ? earlier_nodes_.at(node->host) : nullptr;
        OddNode& odd = of_host[node->host] = {
            node, then, faults_of(node), std::ranges::includes(faults_of(then), faults_of(node)) ? 0 : 2};
        // Two nodes cannot speak for each other.
        if (group.nodes.size() != 2 || then == nullptr) continue;
        for (const auto& device : node->devices) odd.concerns.emplace(device.id, "");
    }
    // With too few earlier nodes, only its own past can tell whether a slow node has become so.
    const bool has_standard = counterparts(group).size() >= fewest_siblings;
    for (const auto& slowdown :
         has_standard ? new_slowdowns(group) : compare_siblings(group.nodes).slowdowns) {
        OddNode& odd = of_host.at(slowdown.node->host);
        odd.urgency = std::max(odd.urgency, 1);
        for (const auto& cell : slowdown.cells)
            odd.concerns.emplace(plain_id(slowdown.device), cell.series->codelet);
        if (has_standard || odd.then == nullptr) slowdowns_.push_back(slowdown);
    }
    std::vector<OddNode> all;
    all.reserve(of_host.size());
    for (const auto& [host, odd] : of_host) all.push_back(odd);
    std::erase_if(all, [](const OddNode& odd) { return odd.concerns.empty(); });
    std::ranges::stable_sort(all, std::greater{}, &OddNode::urgency);
    std::vector<const Node*> unlisted;
    for (size_t rank = most_odd_nodes; rank < all.size(); ++rank) unlisted.push_back(all[rank].now);
    for (const auto& odd : std::span(all).first(all.size() - unlisted.size())) {
        if (odd.then != nullptr) add_alone(before_, *odd.then, odd.concerns, earlier);
        add_alone(after_, *odd.now, odd.concerns, later);
    }
    if (!unlisted.empty()) caveats_.push_back(fmt::format("also failing or slower: {}", names_of(unlisted)));
    for (const auto& odd : all) note_new_faults(*odd.now, odd.then);
}

void FleetPair::note_new_faults(const Node& now, const Node* then) {
    const Scope known = faults_of(then);
    for (const auto& series : now.series) {
        if (series.has_fault() && !known.contains({plain_id(series.device), series.codelet}))
            note_if_uncompared(now, series.device, series.codelet);
    }
}

/// A set of runs has only so many single nodes.
void FleetPair::note_if_uncompared(const Node& node, const std::string& device, const std::string& codelet) {
    if (!later.single_nodes.contains(device + "@" + node.host))
        uncompared_[{codelet, plain_id(device)}].insert(node.host);
}

void FleetPair::annotate(RunComparison& comparison) const {
    std::erase_if(comparison.caveats, [](const std::string& each) {
        return each.starts_with("different hardware, the machine: host");
    });
    comparison.caveats.insert(comparison.caveats.begin(), caveats_.begin(), caveats_.end());
    for (const auto& shortfall : shortfalls_) comparison.fall_short(shortfall);

    // The comparison may have been narrowed to some codelets and devices.
    std::set<std::pair<std::string, std::string>> compared;
    for (const auto& pair : comparison.series) {
        if (pair.after != nullptr)
            compared.emplace(pair.record().codelet.name, plain_id(pair.record().device.id));
    }
    const auto fall_short = [&](const HostsByPlace& all, std::string_view what, std::string_view advice) {
        std::map<std::pair<std::string, std::string>, std::vector<std::string>> gaps;
        for (const auto& [place, hosts] : all) {
            if (compared.contains(place)) gaps[{fold_node_list(hosts), place.second}].push_back(place.first);
        }
        for (const auto& [where, codelets] : gaps) {
            comparison.fall_short(fmt::format("{} {} {} on {}{}", where.first, what,
                                              fmt::join(codelets, ", "), where.second, advice));
        }
    };
    fall_short(dropped_, "no longer measured", "");
    fall_short(disturbed_, "had too many disturbed times for",
               "; measure again when nothing else runs there");
    for (const auto& slowdown : slowdowns_) {
        for (const auto& cell : slowdown.cells)
            mark_slower(slowdown.device + "@" + slowdown.node->host, slowdown.effect, cell, comparison);
    }
    if (comparison.verdict != Verdict::regression)
        fall_short(uncompared_, "failed or slowed in",
                   ", which this comparison does not show; see `perfcal fleet`");
}

}  // namespace perfcal
