#include "report/fleet_findings.h"

#include "core/node_list.h"
#include "core/text.h"
#include "core/units.h"
#include "report/health.h"
#include "report/model_text.h"

namespace perfcal {
namespace {

CodeletInfo sizes_of(const NodeSeries& series) {
    CodeletInfo codelet;
    for (const auto& name : series.size_names) codelet.sizes.push_back({name});
    return codelet;
}

/// The properties and files in which its devices differ from another group's of the same names and drivers.
std::set<std::string> hidden_differences(const NodeGroup& group, const NodeGroup& other) {
    std::set<std::string> names;
    for (const auto& device : group.devices) {
        const auto counterpart = std::ranges::find(other.devices, device.id, &DeviceIdentity::id);
        if (counterpart == other.devices.end() || counterpart->name != device.name ||
            counterpart->driver != device.driver)
            continue;
        for (const auto part :
             {&DeviceIdentity::hardware, &DeviceIdentity::software, &DeviceIdentity::files}) {
            for (const auto& [name, value] : device.*part) {
                if (!((*counterpart).*part).contains(name) || ((*counterpart).*part).at(name) != value)
                    names.insert(name);
            }
        }
    }
    return names;
}

}  // namespace

void FleetFindings::add_group(const NodeGroup& group) {
    for (const Node* node : group.nodes) {
        for (const auto& series : node->series) {
            if (series.has_fault()) add_failure(*node, series);
        }
    }
    for (const auto& [node, device, codelets, reason] : group.lacks) {
        add_missing(node->host, device, codelets, reason);
    }
    for (const auto& slowdown : group.speeds.slowdowns) add_slowdown(slowdown, group);
    for (const auto& device : group.disturbed) add_disturbed(device);
}

void FleetFindings::add_standing(const std::string& host, const Standing& standing) {
    for (const auto& check : standing.checks) {
        if (!check.is_finding()) continue;
        Json row{{"kind", "check"}, {"node", host}};
        row.update(checks_json({check}).at(0));
        add(std::move(row), {check.status == CheckStatus::failed ? "FAILED" : "LOW",
                             describe_check(check),
                             {check.next_step}});
    }
}

void FleetFindings::add_missing(const std::string& host, const std::string& device,
                                const std::set<std::string>& codelets, const std::string& reason) {
    const std::string what =
        codelets.empty() ? device : fmt::format("{} on {}", some_names(codelets), device);
    add({{"kind", "missing"},
         {"node", host},
         {"device", text_or_null(device)},
         {"codelets", codelets},
         {"reason", reason}},
        {"MISSING", what.empty() ? reason : what + ": " + reason});
}

void FleetFindings::add(Json row, Line line) {
    const std::string host = row.at("node");
    add_line(host, std::move(line));
    named.insert(host);
    rows.push_back(std::move(row));
}

void FleetFindings::add_line(const std::string& host, Line line) {
    const auto [entry, is_new] = place_of_line_.try_emplace(line.text + join(line.notes, ""), lines.size());
    if (is_new) lines.push_back(std::move(line));
    lines[entry->second].hosts.insert(host);
}

void FleetFindings::add_disturbed(const DisturbedDevice& device) {
    const std::string& host = device.node->host;
    std::vector<std::string> clauses;
    for (const auto& [name, clause] : describe_tags(device.tags)) clauses.push_back(clause);
    add_line(host,
             {"UNKNOWN",
              fmt::format("too many times on {} were disturbed: {}", device.device, join(clauses, "; ")),
              {"Measure it again when it is idle."}});
    disturbed.insert(host);
    disturbed_rows.push_back(
        {{"node", host}, {"device", device.device}, {"doubts", doubt_names(device.tags)}});
}

void FleetFindings::add_failure(const Node& node, const NodeSeries& series) {
    const Failure& failure = series.failure.value();
    add({{"kind", failure.outcome},
         {"node", node.host},
         {"device", series.device},
         {"codelet", series.codelet},
         {"variant", series.variant},
         {"sizes", sizes_json(sizes_of(series), series.failed_at)},
         {"phase", failure.phase},
         {"cause", failure.cause}},
        {"FAILED", fmt::format("{}/{} on {}: {}", series.codelet, series.variant, series.device,
                               describe_failure(failure, sizes_of(series), series.failed_at))});
}

void FleetFindings::add_slowdown(const Slowdown& slowdown, const NodeGroup& group) {
    const NodeSeries* only = slowdown.series;
    const uint8_t tags = disturbances_behind(slowdown);
    Json row{{"kind", "slower"},
             {"node", slowdown.node->host},
             {"device", slowdown.device},
             {"codelet", only != nullptr ? Json(only->codelet) : Json()},
             {"variant", only != nullptr ? Json(only->variant) : Json()},
             {"effect", slowdown.effect},
             {"cells", Json::array()},
             {"doubts", doubt_names(tags)},
             {"environment", Json::array()}};
    Line line{"SLOWER", fmt::format("{} takes {} longer than on the other nodes of its group",
                                    only != nullptr ? fmt::format("{}/{} on {}", only->codelet, only->variant,
                                                                  slowdown.device)
                                                    : "everything on " + slowdown.device,
                                    percent(slowdown.effect))};
    for (const auto& [series, time, typical_us] : slowdown.cells) {
        const Sizes sizes(time->sizes.begin(), time->sizes.begin() + std::ssize(series->size_names));
        row["cells"].push_back({{"codelet", series->codelet},
                                {"variant", series->variant},
                                {"sizes", sizes_json(sizes_of(*series), sizes)},
                                {"clock", time->clock},
                                {"cache", time->cache},
                                {"time_us", time->time_us},
                                {"typical_us", typical_us}});
        line.notes.push_back(fmt::format("{}/{} {}: {} against {}{}", series->codelet, series->variant,
                                         sizes_of(*series).describe(sizes), format_time(time->time_us),
                                         format_time(typical_us),
                                         time->clock == Clock::device ? " on the device" : ""));
    }
    for (const auto& [name, clause] : describe_tags(tags)) {
        line.notes.push_back(
            fmt::format("Its times were disturbed: {}. Measure it again when it is idle.", clause));
    }
    const auto shown = [](const std::string& value) {
        return value.empty() ? "not set" : "'" + one_line(value) + "'";
    };
    for (const auto& [name, variable] : odd_variables_behind(slowdown, group)) {
        row["environment"].push_back({{"name", name},
                                      {"value", text_or_null(variable.value)},
                                      {"typical", text_or_null(variable.typical)}});
        line.notes.push_back(fmt::format("Its environment differs: {} is {} here, and {} in its group.", name,
                                         shown(variable.value), shown(variable.typical)));
    }
    add(std::move(row), std::move(line));
}

std::string describe_verdicts(const std::map<std::string, Standing>& standings) {
    std::map<Health, std::set<std::string>> hosts;
    for (const auto& [host, standing] : standings) {
        if (standing.last_check) hosts[standing.health()].insert(host);
    }
    std::vector<std::string> parts;
    for (const auto& [health, own] : hosts)
        parts.push_back(fmt::format("{} {}{}", own.size(), name_of(health),
                                    health == Health::healthy ? "" : " (" + fold_node_list(own) + ")"));
    return parts.empty() ? "" : fmt::format("Checked: {}.", join(parts, "; "));
}

std::string describe_unnamed(const FleetFindings& findings) {
    if (findings.disturbed.empty()) return "No node fails, is missing results or is slower than its group.";
    return fmt::format("No node fails or is missing results, but the speed of {} is unknown.",
                       fold_node_list(findings.disturbed));
}

std::set<std::string> hosts_of(const NodeGroup& group) {
    std::set<std::string> hosts;
    for (const Node* node : group.nodes) hosts.insert(node->host);
    return hosts;
}

Item describe_group(const std::vector<NodeGroup>& groups, size_t place) {
    const NodeGroup& group = groups[place];
    Item item{fmt::format("Group {}, {}{}: {}", place + 1, counted(group.nodes.size(), "node"),
                          group.nodes.size() < fewest_siblings ? " (too few to compare speeds)" : "",
                          fold_node_list(hosts_of(group)))};
    for (const auto& device : group.devices) item.notes.push_back(device_line(device.id, device));
    if (const auto names = hidden_differences(group, groups[0]); !names.empty())
        item.notes.push_back(fmt::format("It differs from group 1 in {}.", some_names(names)));
    return item;
}

}  // namespace perfcal
