#include "cli/output.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "db/database.h"

namespace perfcal {

ExitStatus run_runs(const CommonOptions& common) {
    Json rows = Json::array();
    Table table(
        {">id", "started (UTC)", "kind", "label", "host", "devices", ">codelets", ">faults", "status"});
    for (const auto& run : Database::open_for_reading(common.database_path()).read_runs()) {
        const RunRecord& record = run.record;
        rows.push_back({{"id", run.id},
                        {"started_at", run.started_at},
                        {"kind", record.kind},
                        {"label", text_or_null(record.label)},
                        {"host", record.host},
                        {"devices", run.devices},
                        {"codelet_count", run.codelets},
                        {"fault_count", run.faults},
                        {"status", run.status},
                        {"seed", record.seed},
                        {"command", record.command},
                        {"version", record.version},
                        {"system", record.system}});
        table.add({std::to_string(run.id), short_date(run), std::string(name_of(record.kind)), record.label,
                   record.host, some_names({run.devices.begin(), run.devices.end()}),
                   std::to_string(run.codelets), std::to_string(run.faults),
                   std::string(name_of(run.status))});
    }
    if (common.json) {
        print_json({{"runs", rows}});
    } else if (rows.empty()) {
        print_line(fmt::format("{} has no runs; start with `{}`.", common.database_path().string(),
                               common.on_this_database("perfcal calibrate")));
    } else {
        table.print();
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
