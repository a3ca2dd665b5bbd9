#include <sstream>

#include "cli/cluster/survey.h"
#include "cli/commands/commands.h"
#include "cli/comparison/sections.h"
#include "cli/comparison/sides.h"
#include "cli/model_text.h"
#include "core/json.h"
#include "core/node_list.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t most_lines = 40;

CodeletInfo sizes_of(const NodeSeries& series) {
    CodeletInfo codelet;
    for (const auto& name : series.size_names) codelet.sizes.push_back({name});
    return codelet;
}

/// What is wrong with some nodes, in both forms.
class Findings {
public:
    void add_group(const NodeGroup& group) {
        for (const Node* node : group.nodes) {
            for (const auto& series : node->series) {
                if (series.has_fault()) add_failure(*node, series);
            }
        }
        for (const auto& [node, device, codelets, reason] : group.lacks) {
            add_missing(node->host, device, codelets, reason);
        }
        for (const auto& slowdown : group.speeds.slowdowns) add_slowdown(slowdown);
    }

    void add_missing(const std::string& host, const std::string& device,
                     const std::set<std::string>& codelets, const std::string& reason) {
        const std::string what =
            codelets.empty() ? device : fmt::format("{} on {}", some_names(codelets), device);
        add({{"kind", "missing"},
             {"node", host},
             {"device", device},
             {"codelets", codelets},
             {"reason", reason}},
            "MISSING", what.empty() ? reason : what + ": " + reason);
    }

    void print() const {
        for (size_t i = 0; i < std::min(lines_.size(), most_lines); ++i) {
            const auto& [mark, text] = lines_[i];
            print_line(fmt::format("{:<8}{}: {}", mark, fold_node_list(hosts_.at(lines_[i])), text));
        }
        if (lines_.size() > most_lines)
            print_line(fmt::format("... and {} more; --json has them all.", lines_.size() - most_lines));
    }

    Json rows = Json::array();
    std::set<std::string> named;

private:
    using Line = std::pair<std::string, std::string>;

    void add(Json row, const std::string& mark, const std::string& text) {
        const std::string host = row.at("node");
        auto& hosts = hosts_[{mark, text}];
        if (hosts.empty()) lines_.emplace_back(mark, text);
        hosts.insert(host);
        named.insert(host);
        rows.push_back(std::move(row));
    }

    void add_failure(const Node& node, const NodeSeries& series) {
        const Failure& failure = series.failure.value();
        add({{"kind", failure.outcome},
             {"node", node.host},
             {"device", series.device},
             {"codelet", series.codelet},
             {"variant", series.variant},
             {"sizes", sizes_json(sizes_of(series), series.failed_at)},
             {"phase", failure.phase},
             {"cause", failure.cause}},
            "FAILED",
            fmt::format("{}/{} on {}: {} at {}: {}", series.codelet, series.variant, series.device,
                        name_of(failure.outcome), sizes_of(series).describe(series.failed_at),
                        failure.cause));
    }

    void add_slowdown(const Slowdown& slowdown) {
        const NodeSeries* only = slowdown.series;
        Json row{{"kind", "slower"},
                 {"node", slowdown.node->host},
                 {"device", slowdown.device},
                 {"codelet", only != nullptr ? Json(only->codelet) : Json()},
                 {"variant", only != nullptr ? Json(only->variant) : Json()},
                 {"effect", slowdown.effect},
                 {"cells", Json::array()}};
        std::string text = fmt::format(
            "{} takes {} longer than on its siblings",
            only != nullptr ? fmt::format("{}/{} on {}", only->codelet, only->variant, slowdown.device)
                            : "everything on " + slowdown.device,
            percent(slowdown.effect));
        for (const auto& [series, time, typical_us] : slowdown.cells) {
            const Sizes sizes(time->sizes.begin(), time->sizes.begin() + std::ssize(series->size_names));
            row["cells"].push_back({{"codelet", series->codelet},
                                    {"variant", series->variant},
                                    {"sizes", sizes_json(sizes_of(*series), sizes)},
                                    {"clock", time->clock},
                                    {"cache", time->cache},
                                    {"time_us", time->time_us},
                                    {"typical_us", typical_us}});
            text += fmt::format("\n          {}/{} {}: {} against {}", series->codelet, series->variant,
                                sizes_of(*series).describe(sizes), format_time(time->time_us),
                                format_time(typical_us));
        }
        add(std::move(row), "SLOWER", text);
    }

    std::vector<Line> lines_;
    std::map<Line, std::set<std::string>> hosts_;
};

std::set<std::string> hosts_of(const NodeGroup& group) {
    std::set<std::string> hosts;
    for (const Node* node : group.nodes) hosts.insert(node->host);
    return hosts;
}

/// The properties and files in which its devices differ from another group's of the same names and drivers.
std::set<std::string> hidden_differences(const NodeGroup& group, const NodeGroup& other) {
    std::set<std::string> names;
    for (const auto& device : group.devices) {
        const auto twin = std::ranges::find(other.devices, device.id, &DeviceIdentity::id);
        if (twin == other.devices.end() || twin->name != device.name || twin->driver != device.driver)
            continue;
        for (const auto part :
             {&DeviceIdentity::hardware, &DeviceIdentity::software, &DeviceIdentity::files}) {
            for (const auto& [name, value] : device.*part) {
                if (!((*twin).*part).contains(name) || ((*twin).*part).at(name) != value) names.insert(name);
            }
        }
    }
    return names;
}

Json group_json(const NodeGroup& group) {
    Json object{{"nodes", hosts_of(group)},
                {"devices", Json::array()},
                {"compared", group.nodes.size() >= fewest_siblings}};
    for (const auto& device : group.devices) {
        object["devices"].push_back({{"id", device.id},
                                     {"name", device.name},
                                     {"driver", device.driver},
                                     {"hardware", device.hardware},
                                     {"software", device.software}});
    }
    return object;
}

void print_groups(const std::vector<NodeGroup>& groups) {
    for (size_t i = 0; i < groups.size(); ++i) {
        const NodeGroup& group = groups[i];
        const size_t count = group.nodes.size();
        print_line(fmt::format("Group {}, {} {}{}: {}", i + 1, count, count == 1 ? "node" : "nodes",
                               count < fewest_siblings ? " (too few to compare speeds)" : "",
                               fold_node_list(hosts_of(group))));
        for (const auto& device : group.devices)
            print_line(fmt::format("  {:<9} {}; {}", device.id, device.name, device.driver));
        if (const auto names = hidden_differences(group, groups[0]); !names.empty())
            print_line(fmt::format("  It differs from group 1 in {}.", some_names(names)));
        print_line();
    }
}

std::set<std::string> expected_hosts(const std::string& word) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(word, absent)) return expand_node_list(word);
    std::string list;
    std::istringstream lines(replace_all(read_file(word), "\xEF\xBB\xBF", ""));
    // MPI's host files have "slots=4" after a name.
    for (std::string line; std::getline(lines, line);) {
        std::istringstream words(line.substr(0, line.find('#')));
        for (std::string each; words >> each;) list += each.find('=') == std::string::npos ? each + " " : "";
    }
    return expand_node_list(list);
}

/// Lists name nodes with or without their domain.
std::string short_name(const std::string& host) {
    return lower_case(host.substr(0, host.find('.')));
}

}  // namespace

ExitStatus run_fleet(const CommonOptions& common, const FleetOptions& options) {
    const std::set<std::string> expected = expected_hosts(options.expected);
    const Side side =
        options.runs.empty()
            ? Side{common.database_path(), "", Database::open_for_reading(common.database_path()).read_runs()}
            : find_side(options.runs, common.database_path());
    const std::vector<Node> nodes = survey_nodes(side.database, side.runs);
    const std::vector<NodeGroup> groups = group_nodes(nodes);

    Findings findings;
    for (const auto& group : groups) findings.add_group(group);
    std::set<std::string> present;
    for (const auto& node : nodes) present.insert(short_name(node.host));
    for (const auto& host : expected) {
        if (!present.contains(short_name(host))) findings.add_missing(host, "", {}, "it has no run");
    }

    if (common.json) {
        Json object{{"nodes", nodes.size()},
                    {"groups", Json::array()},
                    {"named", findings.named},
                    {"findings", findings.rows}};
        std::ranges::transform(groups, std::back_inserter(object["groups"]), group_json);
        print_json(object);
    } else {
        print_groups(groups);
        findings.print();
        if (!findings.named.empty())
            print_line(fmt::format("\nNeeding attention: {}", fold_node_list(findings.named)));
        if (findings.named.empty() && !nodes.empty())
            print_line("No node fails, is missing results or is slower than its siblings.");
    }
    if (!findings.named.empty()) return ExitStatus::finding;
    if (!nodes.empty()) return ExitStatus::ok;
    warn(fmt::format(
        "{} has no node's runs; run `srun perfcal calibrate --shard-dir DIR`, then `perfcal merge DIR`",
        side.database.string()));
    return ExitStatus::incomplete;
}

}  // namespace perfcal
