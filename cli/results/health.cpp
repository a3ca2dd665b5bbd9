#include "report/health.h"

#include "cli/results/device_groups.h"
#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/text.h"

namespace perfcal {
namespace {

constexpr size_t most_findings = 12;

/// For each name, the group's worst check; all its peer links count as one name.
std::vector<HealthCheck> rows_of(const DeviceGroup& group, const std::vector<HealthCheck>& checks) {
    const auto badness = [](const HealthCheck& check) {
        return std::tuple(health_of(check), check.status,
                          -check.share().value_or(check.measured.value_or(0)));
    };
    const auto kind = [](const HealthCheck& check) {
        return check.name.starts_with("peer_") ? "peer" : check.name;
    };
    std::vector<HealthCheck> worst;
    for (const auto& check : checks) {
        if (!group.has(check.device)) continue;
        const auto same = std::ranges::find(worst, kind(check), kind);
        if (same == worst.end()) {
            worst.push_back(check);
        } else if (badness(check) > badness(*same)) {
            *same = check;
        }
    }
    for (auto& row : worst) {
        if (health_of(row) != Health::healthy) continue;
        row.device = group.label();
        row.name = kind(row);
    }
    return worst;
}

/// What bears on the verdict is explained under the table.
std::string table_note(const HealthCheck& row) {
    if (health_of(row) == Health::incomplete) return "not checked; the reason is below";
    return row.status < CheckStatus::low ? row.cause : "";
}

using Labels = std::vector<std::string>;

/// In the order in which the keys first come.
Labels& labels_for(std::vector<std::pair<std::string, Labels>>& all, const std::string& key) {
    const auto found = std::ranges::find(all, key, &std::pair<std::string, Labels>::first);
    return found != all.end() ? found->second : all.emplace_back(key, Labels{}).second;
}

}  // namespace

std::vector<std::string> finding_lines(const std::vector<HealthCheck>& checks) {
    std::vector<std::string> lines;
    std::vector<HealthCheck> findings;
    std::ranges::copy_if(checks, std::back_inserter(findings), &HealthCheck::is_finding);
    std::ranges::stable_sort(findings, std::greater{}, &HealthCheck::status);
    for (const auto& check : std::span(findings).first(std::min(findings.size(), most_findings))) {
        lines.push_back(fmt::format("{:<8}{}", check.status == CheckStatus::failed ? "FAILED" : "LOW",
                                    one_line(describe_check(check))));
        lines.push_back(fmt::format("{:<8}Next: {}.", "", check.next_step));
    }
    if (findings.size() > most_findings)
        lines.push_back(
            fmt::format("... and {} more; --json has them all.", findings.size() - most_findings));

    std::vector<std::pair<std::string, Labels>> prevented;
    for (const auto& check : checks) {
        if (health_of(check) == Health::incomplete)
            labels_for(prevented,
                       fmt::format("{}\n{:<8}Next: {}.", one_line(check.cause), "", check.next_step))
                .push_back(fmt::format("{} on {}", check.name, check.device));
    }
    for (const auto& [why, labels] : prevented)
        lines.push_back(fmt::format("Not checked ({}): {}", some_of(labels, 2), why));
    return lines;
}

std::string checks_text(const std::vector<HealthCheck>& checks, const Inventory& inventory) {
    std::vector<const DeviceInfo*> checked;
    for (const auto& device : inventory.devices) {
        if (std::ranges::count(checks, device.identity.id, &HealthCheck::device) != 0)
            checked.push_back(&device);
    }
    std::string text;
    Table table({"device", "check", ">measured", ">expected", "unit", ">share", "status", ""});
    for (const auto& group : group_devices(checked)) {
        text += group.heading("worst") + "\n";
        for (const auto& row : rows_of(group, checks)) {
            const auto [measured, expected, share] = figures_of(row);
            table.add({row.device, row.name, measured, expected, row.unit, share, status_text(row),
                       table_note(row)});
        }
    }
    if (!text.empty()) text += "\n" + table.text();
    if (const auto lines = finding_lines(checks); !lines.empty()) text += "\n" + join(lines, "\n") + "\n";
    return printable(text);
}

}  // namespace perfcal
