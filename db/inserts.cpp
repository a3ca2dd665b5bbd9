#include "db/inserts.h"

#include <bit>

#include "db/columns.h"

namespace perfcal {
namespace {

static_assert(std::endian::native == std::endian::little, "samples are stored as little-endian floats");

/// The columns that a series and a search both start with.
std::vector<SqlValue> identify(Connection& connection, int64_t run_id, const SeriesRecord& series) {
    // Each upsert changes nothing, but makes RETURNING give the id of a row that is already there.
    const CodeletInfo& codelet = series.codelet;
    const int64_t codelet_id = connection.run(
        "INSERT INTO codelet (name, source_hash, description, sizes, flops, bytes, buffers) "
        "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = name RETURNING id",
        {codelet.name, codelet.source_hash, codelet.description, to_column(codelet.sizes), codelet.flops,
         codelet.bytes, to_column(codelet.buffers)});
    const DeviceIdentity& device = series.device;
    const int64_t hardware_id = connection.run(
        "INSERT INTO hardware (backend, name, resource, properties) VALUES (?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET name = name RETURNING id",
        {device.backend, device.name, device.resource, to_column(device.hardware)});
    const int64_t stack_id = connection.run(
        "INSERT INTO stack (driver, properties, files) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET driver = driver RETURNING id",
        {device.driver, to_column(device.software), to_column(device.files)});
    return {run_id,
            codelet_id,
            hardware_id,
            stack_id,
            device.id,
            series.variant,
            int64_t{series.loaded},
            to_column(series.sources)};
}

SqlValue identify(Connection& connection, const std::optional<Build>& build) {
    if (!build) return nullptr;
    return connection.run(
        "INSERT INTO build (inputs, run_path, environment) VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET run_path = run_path RETURNING id",
        {to_column(build->inputs), build->run_path, to_column(build->environment)});
}

}  // namespace

int64_t insert_run(Connection& connection, const RunRecord& run) {
    // Runs are ordered by their start, so a host's never goes back, even if its clock does.
    return connection.run(
        R"(INSERT INTO run (kind, label, host, command, version, seed, budget_s, timeout_s, topology, system, absent,
                            target_error, uuid, origin, started_at)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(nullif(?, ''), lower(hex(randomblob(16)))),
                   (SELECT uuid FROM home),
                   (SELECT max(strftime('%Y-%m-%dT%H:%M:%fZ'),
                               coalesce(strftime('%Y-%m-%dT%H:%M:%fZ', max(started_at), '+0.002 seconds'), ''))
                    FROM run WHERE host = ?3))
           RETURNING id)",
        {name_column(run.kind), run.label, run.host, run.command, run.version, int64_t{run.seed},
         run.budget_s, run.timeout_s, to_column(run.topology), to_column(run.system), to_column(run.absent),
         run.target_error, run.uuid});
}

void delete_run(Connection& connection, int64_t run_id) {
    for (const char* rows : {
             R"(timing WHERE cell_id IN
                    (SELECT cell.id FROM series JOIN cell ON series_id = series.id WHERE run_id = ?))",
             "cell WHERE series_id IN (SELECT id FROM series WHERE run_id = ?)",
             "model WHERE series_id IN (SELECT id FROM series WHERE run_id = ?)",
             "observation WHERE series_id IN (SELECT id FROM series WHERE run_id = ?)",
             "correction WHERE series_id IN (SELECT id FROM series WHERE run_id = ?)",
             "series WHERE run_id = ?",
             "trial WHERE search_id IN (SELECT id FROM search WHERE run_id = ?)",
             "search WHERE run_id = ?",
             "health WHERE run_id = ?",
             "run WHERE id = ?",
         }) {
        connection.run(fmt::format("DELETE FROM {}", rows).c_str(), {run_id});
    }
}

void finish_run(Connection& connection, int64_t run_id, RunStatus status) {
    connection.run("UPDATE run SET status = ?, finished_at = strftime('%Y-%m-%dT%H:%M:%fZ') WHERE id = ?",
                   {name_column(status), run_id});
}

int64_t insert_series(Connection& connection, int64_t run_id, const SeriesRecord& series) {
    std::vector<SqlValue> row = identify(connection, run_id, series);
    row.insert(row.end(), {to_column(series.tuning), series.manifest, name_column(series.role),
                           to_column(series.constraints), to_column(series.details)});
    return connection.run(
        "INSERT INTO series (run_id, codelet_id, hardware_id, stack_id, device, variant, loaded, sources, "
        "tuning, manifest, role, constraints, libraries, details, serves) "
        "SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '{}', ?, "
        "?11 != 'spot_check' AND kind NOT IN ('validate', 'qualify', 'check') FROM run WHERE id = ?1 "
        "RETURNING id",
        row);
}

int64_t insert_search(Connection& connection, int64_t run_id, const StoredSearch& search) {
    std::vector<SqlValue> row = identify(connection, run_id, search.record);
    row.push_back(name_column(search.cache));
    return connection.run(
        "INSERT INTO search VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, '{}') RETURNING id", row);
}

void update_series(Connection& connection, int64_t series_id, const SeriesRecord& series) {
    connection.run("UPDATE series SET tuning = ?, libraries = ?, build_id = ?, details = ? WHERE id = ?",
                   {to_column(series.tuning), to_column(series.libraries), identify(connection, series.build),
                    to_column(series.details), series_id});
}

void update_search(Connection& connection, int64_t search_id, const SeriesRecord& record) {
    connection.run("UPDATE search SET libraries = ?, build_id = ? WHERE id = ?",
                   {to_column(record.libraries), identify(connection, record.build), search_id});
}

void insert_evaluation(Connection& connection, int64_t search_id, const EvaluationRecord& evaluation) {
    const auto& failure = evaluation.failure;
    std::vector<SqlValue> row{search_id,
                              to_column(evaluation.sizes),
                              to_column(evaluation.configuration),
                              name_column(evaluation.stage),
                              name_column(failure ? failure->outcome : Outcome::ok),
                              evaluation.time_us ? SqlValue(*evaluation.time_us) : nullptr,
                              name_column(evaluation.verification)};
    if (failure) row.insert(row.end(), {name_column(failure->phase), failure->cause, failure->output});
    connection.run("INSERT INTO trial VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row);
}

void insert_cell(Connection& connection, int64_t series_id, const CellRecord& cell) {
    std::vector<SqlValue> row{series_id,           to_column(cell.sizes),
                              int64_t{cell.round}, int64_t{cell.process},
                              int64_t{cell.seed},  int64_t{cell.trials}};
    const auto* measurement = std::get_if<Measurement>(&cell.result);
    if (measurement != nullptr) {
        const auto [clock_mhz, core_us, memory_us, load, watts] = measurement->machine_state;
        row.insert(row.end(),
                   {name_column(Outcome::ok), name_column(measurement->verification), measurement->error,
                    nullptr, nullptr, nullptr, double{clock_mhz}, double{core_us}, double{memory_us},
                    double{load}, watts > 0 ? SqlValue(double{watts}) : nullptr});
    } else if (const auto* failure = std::get_if<Failure>(&cell.result)) {
        row.insert(row.end(), {name_column(failure->outcome), nullptr, nullptr, name_column(failure->phase),
                               failure->cause, failure->output});
    } else {
        row.insert(row.end(),
                   {skipped_outcome, nullptr, nullptr, nullptr, std::get<Skipped>(cell.result).reason});
    }
    const int64_t cell_id = connection.run(
        "INSERT INTO cell (series_id, sizes, round, process, seed, trials, outcome, verification, error, "
        "phase, cause, output, clock_mhz, core_us, memory_us, load, watts) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        row);
    if (measurement == nullptr) return;
    for (const auto& timing : measurement->timings) {
        const TimingSummary summary = summarise(timing);
        const std::vector<float> samples(timing.samples_us.begin(), timing.samples_us.end());
        connection.run("INSERT INTO timing VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       {cell_id, name_column(timing.clock), name_column(timing.cache),
                        name_column(timing.method), int64_t{timing.batch}, summary.median_us, summary.low_us,
                        summary.high_us, int64_t{summary.doubts}, std::as_bytes(std::span(samples)),
                        std::as_bytes(std::span(timing.tags))});
    }
}

}  // namespace perfcal
