#include "report/health.h"

#include <cmath>

#include "core/json.h"
#include "core/text.h"
#include "core/units.h"
#include "report/junit.h"
#include "serve/query/lookup.h"

namespace perfcal {
namespace {

std::string figure(const std::optional<double>& value) {
    if (!value) return "-";
    return *value == std::floor(*value) ? fmt::format("{:.0f}", *value) : format_number(*value);
}

std::string label_of(const HealthCheck& check) {
    return fmt::format("{} on {}", check.name, check.device);
}

std::string prometheus_label(const char* name, const std::string& value) {
    return fmt::format(R"({}="{}")", name,
                       replace_all(replace_all(one_line(valid_text(value)), "\\", "\\\\"), "\"", "\\\""));
}

}  // namespace

CheckFigures figures_of(const HealthCheck& check) {
    const auto share = check.share();
    return {figure(check.measured), figure(check.expected),
            share ? fmt::format("{:.0f}%", 100 * *share) : "-"};
}

void keep_devices(std::vector<StoredChecks>& runs, const std::vector<std::string>& devices) {
    if (devices.empty()) return;
    for (auto& run : runs)
        std::erase_if(run.checks,
                      [&](const HealthCheck& check) { return !is_wanted_id(devices, check.device); });
    std::erase_if(runs, [](const StoredChecks& run) { return run.checks.empty(); });
}

std::string status_text(const HealthCheck& check) {
    return fmt::format("{}{}", name_of(check.status), check.is_ignored ? ", ignored" : "");
}

std::string describe_check(const HealthCheck& check) {
    const auto [measured, expected, share] = figures_of(check);
    const std::string amount = check.measured ? fmt::format(" is {} {}", measured, check.unit) : "";
    const std::string against = check.share() ? fmt::format(", {} of the expected {}", share, expected) : "";
    return fmt::format("{}{}{}: {}", label_of(check), amount, against, check.cause);
}

std::string describe_health(Health health, const std::vector<HealthCheck>& checks) {
    std::vector<std::string> labels;
    for (const auto& check : checks) {
        if (health != Health::healthy && health_of(check) == health) labels.push_back(label_of(check));
    }
    return fmt::format("{}{}{}", name_of(health), labels.empty() ? "" : ": ", some_of(labels, 2));
}

Json checks_json(const std::vector<HealthCheck>& checks) {
    Json rows = Json::array();
    for (const auto& check : checks) {
        rows.push_back({{"device", check.device},
                        {"name", check.name},
                        {"measured", check.measured},
                        {"expected", check.expected},
                        {"unit", check.unit},
                        {"status", check.status},
                        {"cause", text_or_null(check.cause)},
                        {"next_step", text_or_null(check.next_step)},
                        {"prevented", check.was_prevented},
                        {"ignored", check.is_ignored}});
    }
    return rows;
}

std::string checks_junit(const std::string& host, Health health, const std::vector<HealthCheck>& checks) {
    std::map<std::string, JunitSuite> suites;
    for (const auto& check : checks) {
        const char* element = check.is_finding()                       ? "failure"
                              : health_of(check) == Health::incomplete ? "error"
                              : check.status != CheckStatus::ok        ? "skipped"
                                                                       : "";
        suites[check.device].add(check.device, check.name, element, name_of(check.status),
                                 describe_check(check), check.next_step);
    }
    // A run that was cut short may have no case that says so.
    JunitSuite whole;
    whole.add("perfcal", "coverage", health == Health::incomplete ? "error" : "", "incomplete",
              describe_health(health, checks));
    return junit_document("perfcal check on " + host, suites, whole, describe_health(health, checks));
}

std::string checks_prometheus(Health health, const std::vector<HealthCheck>& checks, int64_t time_s) {
    std::string text;
    const auto start = [&](const char* metric, const char* help) {
        text += fmt::format("# HELP perfcal_check_{0} {1}\n# TYPE perfcal_check_{0} gauge\n", metric, help);
    };
    const auto labels = [](const HealthCheck& check) {
        return prometheus_label("device", check.device) + "," + prometheus_label("name", check.name);
    };

    start("verdict", "1 for the verdict of the last check, and 0 for the others.");
    for (const char* name : names(Health{}))
        text += fmt::format("perfcal_check_verdict{{verdict=\"{}\"}} {:d}\n", name, name == name_of(health));
    start("timestamp_seconds", "When the last check ended.");
    text += fmt::format("perfcal_check_timestamp_seconds {}\n", time_s);
    start("status", "0 if ok, 1 if unknown, 2 if low and 3 if failed.");
    for (const auto& check : checks)
        text += fmt::format("perfcal_check_status{{{}}} {}\n", labels(check), static_cast<int>(check.status));
    for (const auto& [metric, help, number] :
         {std::tuple{"measured", "What was measured, in its unit.", &HealthCheck::measured},
          {"expected", "What a sound device gives, in the same unit.", &HealthCheck::expected}}) {
        start(metric, help);
        for (const auto& check : checks) {
            if (const auto value = check.*number)
                text += fmt::format("perfcal_check_{}{{{},{}}} {:g}\n", metric, labels(check),
                                    prometheus_label("unit", check.unit), *value);
        }
    }
    return text;
}

}  // namespace perfcal
