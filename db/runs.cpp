// The list of runs in a `Database`.

#include "db/columns.h"
#include "db/database.h"

namespace perfcal {
namespace {

constexpr const char* run_query = R"(
    SELECT id, started_at, status, label, host, command, version, seed, budget_s, timeout_s, kind, system, absent,
           (SELECT json_group_array(DISTINCT device) FROM series WHERE run_id = run.id),
           (SELECT count(DISTINCT codelet_id) FROM series WHERE run_id = run.id),
           (SELECT count(*) FROM series WHERE run_id = run.id AND id IN
               (SELECT series_id FROM cell WHERE phase IS NOT NULL AND outcome != 'unsupported'))
    FROM run ORDER BY started_at, uuid
    )";

StoredRun read_run(const Rows& rows) {
    StoredRun run{.id = rows.integer(0), .started_at = rows.text(1), .status = named<RunStatus>(rows, 2)};
    run.record = {.label = rows.text(3),
                  .host = rows.text(4),
                  .command = rows.text(5),
                  .version = rows.text(6),
                  .seed = static_cast<uint32_t>(rows.integer(7)),
                  .budget_s = rows.real(8),
                  .timeout_s = rows.real(9),
                  .kind = named<RunKind>(rows, 10),
                  .system = from_column<Properties>(rows.text(11)),
                  .absent = from_column<std::vector<Absence>>(rows.text(12))};
    run.devices = from_column<std::vector<std::string>>(rows.text(13));
    run.codelets = rows.integer(14);
    run.faults = rows.integer(15);
    return run;
}

}  // namespace

std::vector<StoredRun> Database::read_runs() {
    std::vector<StoredRun> runs;
    if (!connection_) return runs;
    for (Rows rows = connection_->query(run_query); rows.next();) {
        reading_row(path_, "run", rows.integer(0), [&] { runs.push_back(read_run(rows)); });
    }
    return runs;
}

double Database::read_seconds_per_series(int64_t run_id) {
    Rows rows = connection_.value().query(
        "SELECT budget_s / max(1, (SELECT count(*) FROM series WHERE run_id = run.id)) FROM run WHERE id = ?",
        {run_id});
    return rows.next() ? rows.real(0) : 0;
}

}  // namespace perfcal
