
#include "cli/output.h"
#include "core/node_list.h"
#include "core/text.h"
#include "report/fleet_findings.h"
#include "serve/query/nodes.h"
#include "serve/query/sides.h"

namespace perfcal {
namespace {

constexpr size_t most_lines = 40;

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

void print_fleet(const std::vector<NodeGroup>& groups, const FleetFindings& findings,
                 const std::string& verdicts) {
    for (size_t i = 0; i < groups.size(); ++i) {
        const auto [heading, notes] = describe_group(groups, i);
        print_line(heading);
        for (const auto& note : notes) print_line("  " + note);
        print_line();
    }
    if (!verdicts.empty()) print_line(verdicts);
    const std::span lines(findings.lines);
    for (const auto& [mark, text, notes, hosts] : lines.first(std::min(lines.size(), most_lines))) {
        print_line(fmt::format("{:<8}{}: {}", mark, fold_node_list(hosts), text));
        for (const auto& note : notes) print_line(fmt::format("{:<10}{}", "", note));
    }
    if (lines.size() > most_lines)
        print_line(fmt::format("... and {} more; --json has them all.", lines.size() - most_lines));
    if (!findings.named.empty())
        print_line(fmt::format("\nNeeding attention: {}", fold_node_list(findings.named)));
    if (findings.named.empty() && !groups.empty()) print_line(describe_unnamed(findings));
}

std::set<std::string> expected_hosts(const std::string& word) {
    std::error_code absent;
    if (!std::filesystem::is_regular_file(word, absent)) {
        if (word.find('/') != std::string::npos)
            throw Error("--expect: {} is not a file; check the path", word);
        return expand_node_list(word);
    }
    std::string list;
    // MPI's host files have "slots=4" after a name.
    for (const auto& line : split(replace_all(read_file(word), "\xEF\xBB\xBF", ""), "\n")) {
        for (const auto& each : split(line.substr(0, line.find('#'))))
            list += each.find('=') == std::string::npos ? each + " " : "";
    }
    return expand_node_list(list);
}

/// "a.b.c", "a.b" and "a".
std::vector<std::string> with_less_domain(const std::string& host) {
    std::vector names{lower_case(host)};
    while (names.back().find('.') != std::string::npos)
        names.push_back(names.back().substr(0, names.back().rfind('.')));
    return names;
}

/// Either side may leave out the domain, or its end.
std::set<std::string> absent_among(std::set<std::string> expected, const std::vector<Node>& nodes) {
    std::set<std::string> whole;
    std::set<std::string> shortened;
    for (const auto& node : nodes) {
        whole.insert(lower_case(node.host));
        for (const auto& name : with_less_domain(node.host)) shortened.insert(name);
    }
    std::erase_if(expected, [&](const std::string& host) {
        return shortened.contains(lower_case(host)) ||
               std::ranges::any_of(with_less_domain(host),
                                   [&](const auto& name) { return whole.contains(name); });
    });
    return expected;
}

}  // namespace

ExitStatus run_fleet(const CommonOptions& common, const FleetOptions& options) {
    const std::set<std::string> expected = expected_hosts(options.expected.value_or(""));
    if (options.expected && expected.empty())
        throw Error("--expect names no node; give a list such as 'gpu[01-16]', or a file of names");
    const Side side = find_side_or_all(options.runs, common);
    const std::vector<Node> nodes = read_nodes(side.database, side.runs);
    const std::vector<NodeGroup> groups = group_nodes(nodes);

    FleetFindings findings;
    const auto standings = standings_of(Database::open_for_reading(side.database).read_checks(side.runs));
    for (const auto& [host, standing] : standings) findings.add_standing(host, standing);
    for (const auto& group : groups) findings.add_group(group);
    for (const auto& host : absent_among(expected, nodes))
        findings.add_missing(host, "", {}, "it has no run");

    if (common.json) {
        Json object{{"node_count", nodes.size()},
                    {"groups", Json::array()},
                    {"named", findings.named},
                    {"findings", findings.rows},
                    {"disturbed", findings.disturbed_rows},
                    {"verdicts", Json::object()}};
        for (const auto& [host, standing] : standings) {
            if (standing.last_check) object["verdicts"][host] = standing.health();
        }
        std::ranges::transform(groups, std::back_inserter(object["groups"]), group_json);
        print_json(object);
    } else {
        print_fleet(groups, findings, describe_verdicts(standings));
    }
    if (!findings.named.empty()) return ExitStatus::finding;
    if (!findings.disturbed.empty()) return ExitStatus::incomplete;
    if (!nodes.empty()) return ExitStatus::ok;
    warn(fmt::format("{} has no runs of any node; run `srun perfcal calibrate --shard-dir DIR`, then `{}`",
                     side.database.string(), common.on_this_database("perfcal merge DIR")));
    return ExitStatus::incomplete;
}

}  // namespace perfcal
