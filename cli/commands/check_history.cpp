#include "cli/output.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "host/machine.h"
#include "report/health.h"
#include "serve/query/lookup.h"

namespace perfcal {
namespace {

constexpr size_t most_listed_checks = 20;
constexpr size_t most_compared_checks = 6;

std::span<const StoredChecks> newest(const std::vector<StoredChecks>& all, size_t most) {
    return std::span(all).last(std::min(all.size(), most));
}

void print_verdicts(const std::vector<StoredChecks>& all) {
    if (all.size() > most_listed_checks)
        print_line(
            fmt::format("The newest {} of {} runs; --json has them all.", most_listed_checks, all.size()));
    Table table({">run", "started (UTC)", "host", "label", "verdict"});
    for (const auto& each : newest(all, most_listed_checks)) {
        const StoredRun& run = each.run;
        table.add({std::to_string(run.id), short_date(run), run.record.host, run.record.label,
                   describe_health(each.health(), each.checks)});
    }
    table.print();
}

/// Of one host.
void print_measures(std::span<const StoredChecks> runs) {
    std::vector<std::string> headings{"device", "check", "unit"};
    std::vector<std::vector<std::string>> rows;
    for (const auto& each : runs) {
        headings.push_back(fmt::format(">run {}", each.run.id));
        for (const auto& check : each.checks) {
            if (!check.measured && !check.is_finding()) continue;
            auto row = std::ranges::find_if(
                rows, [&](const auto& cells) { return cells[0] == check.device && cells[1] == check.name; });
            if (row == rows.end()) row = rows.insert(row, {check.device, check.name, check.unit});
            row->resize(headings.size(), "-");
            row->back() = (check.is_finding() ? status_text(check) + " " : "") + figures_of(check).measured;
        }
    }
    Table table(headings);
    for (auto& row : rows) {
        row.resize(headings.size(), "-");
        table.add(row);
    }
    print_line(fmt::format("\nMeasured on {}:", runs.back().run.record.host));
    table.print();
}

}  // namespace

ExitStatus run_check_history(const CommonOptions& common, const std::vector<std::string>& devices) {
    Database database = Database::open_for_reading(common.database_path());
    check_device_words(devices, database);
    std::vector<StoredRun> runs = database.read_runs();
    std::erase_if(runs, [](const StoredRun& run) { return run.record.kind != RunKind::check; });
    std::vector<StoredChecks> all = database.read_checks(runs);
    keep_devices(all, devices);

    if (common.json) {
        Json rows = Json::array();
        for (const auto& each : all) {
            rows.push_back({{"run", each.run.id},
                            {"label", text_or_null(each.run.record.label)},
                            {"started_at", each.run.started_at},
                            {"host", each.run.record.host},
                            {"verdict", each.health()},
                            {"checks", checks_json(each.checks)}});
        }
        print_json({{"runs", rows}});
    }
    if (all.empty()) {
        warn(fmt::format("no health check is stored; run `{}`, or name a codelet to see its history",
                         common.on_this_database("perfcal check")));
        return ExitStatus::incomplete;
    }
    if (common.json) return ExitStatus::ok;
    print_verdicts(all);
    const auto host_of = [](const StoredChecks& each) { return each.run.record.host; };
    const std::string host =
        std::ranges::count(all, host_name(), host_of) != 0 ? host_name() : host_of(all.back());
    std::erase_if(all, [&](const StoredChecks& each) { return host_of(each) != host; });
    print_measures(newest(all, most_compared_checks));
    return ExitStatus::ok;
}

}  // namespace perfcal
