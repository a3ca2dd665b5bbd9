#include "db/schema.h"

#include <fmt/format.h>

#include <array>

namespace perfcal {
namespace {

// Format 1, from which `migrations` lead to today's. docs/database.md describes each column.
constexpr const char* tables = R"(
CREATE TABLE home (uuid TEXT NOT NULL) STRICT;
INSERT INTO home VALUES (lower(hex(randomblob(16))));

CREATE TABLE run (
    id          INTEGER PRIMARY KEY,
    uuid        TEXT NOT NULL UNIQUE,
    origin      TEXT NOT NULL,
    kind        TEXT NOT NULL,
    label       TEXT NOT NULL,
    host        TEXT NOT NULL,
    command     TEXT NOT NULL,
    version     TEXT NOT NULL,
    seed        INTEGER NOT NULL,
    budget_s    REAL NOT NULL,
    timeout_s   REAL NOT NULL,
    target_error REAL NOT NULL,
    topology    TEXT NOT NULL,
    system      TEXT NOT NULL,
    absent      TEXT NOT NULL,
    status      TEXT NOT NULL DEFAULT 'running',
    started_at  TEXT NOT NULL,
    finished_at TEXT,
    is_surveyed INTEGER NOT NULL DEFAULT FALSE
) STRICT;
CREATE INDEX run_by_host ON run (host, started_at);

CREATE TABLE hardware (
    id         INTEGER PRIMARY KEY,
    backend    TEXT NOT NULL,
    name       TEXT NOT NULL,
    resource   TEXT NOT NULL,
    properties TEXT NOT NULL,
    UNIQUE (backend, name, resource, properties)
) STRICT;

CREATE TABLE stack (
    id         INTEGER PRIMARY KEY,
    driver     TEXT NOT NULL,
    properties TEXT NOT NULL,
    files      TEXT NOT NULL,
    UNIQUE (driver, properties, files)
) STRICT;

CREATE TABLE codelet (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    source_hash TEXT NOT NULL,
    description TEXT NOT NULL,
    sizes       TEXT NOT NULL,
    flops       TEXT NOT NULL,
    bytes       TEXT NOT NULL,
    buffers     TEXT NOT NULL,
    UNIQUE (name, source_hash)
) STRICT;

CREATE TABLE series (
    id            INTEGER PRIMARY KEY,
    run_id        INTEGER NOT NULL REFERENCES run,
    codelet_id    INTEGER NOT NULL REFERENCES codelet,
    hardware_id   INTEGER NOT NULL REFERENCES hardware,
    stack_id      INTEGER NOT NULL REFERENCES stack,
    device        TEXT NOT NULL,
    variant       TEXT NOT NULL,
    tuning        TEXT NOT NULL,
    loaded        INTEGER NOT NULL,
    manifest      TEXT NOT NULL,
    sources       TEXT NOT NULL,
    libraries     TEXT NOT NULL,
    details       TEXT NOT NULL,
    role          TEXT NOT NULL,
    serves        INTEGER NOT NULL
) STRICT;
CREATE INDEX serving_series ON series (codelet_id) WHERE serves;
CREATE INDEX series_by_codelet ON series (codelet_id);
CREATE INDEX series_by_run ON series (run_id);

CREATE TABLE cell (
    id           INTEGER PRIMARY KEY,
    series_id    INTEGER NOT NULL REFERENCES series,
    sizes        TEXT NOT NULL,
    round        INTEGER NOT NULL,
    process      INTEGER NOT NULL,
    seed         INTEGER NOT NULL,
    trials       INTEGER NOT NULL,
    outcome      TEXT NOT NULL,
    verification TEXT,
    error        REAL,
    phase        TEXT,
    cause        TEXT,
    output       TEXT,
    clock_mhz    REAL,
    core_us      REAL,
    memory_us    REAL,
    load         REAL,
    watts        REAL
) STRICT;
CREATE INDEX cell_by_series ON cell (series_id);
CREATE INDEX failed_cell ON cell (series_id) WHERE phase IS NOT NULL;

CREATE TABLE timing (
    cell_id    INTEGER NOT NULL REFERENCES cell,
    clock      TEXT NOT NULL,
    cache      TEXT NOT NULL,
    method     TEXT NOT NULL,
    batch      INTEGER NOT NULL,
    median_us  REAL NOT NULL CHECK (median_us > 0),
    low_us     REAL NOT NULL CHECK (low_us > 0),
    high_us    REAL NOT NULL CHECK (high_us > 0),
    doubts     INTEGER NOT NULL,
    samples_us BLOB NOT NULL,
    tags       BLOB NOT NULL,
    PRIMARY KEY (cell_id, clock, cache)
) STRICT, WITHOUT ROWID;

CREATE TABLE search (
    id          INTEGER PRIMARY KEY,
    run_id      INTEGER NOT NULL REFERENCES run,
    codelet_id  INTEGER NOT NULL REFERENCES codelet,
    hardware_id INTEGER NOT NULL REFERENCES hardware,
    stack_id    INTEGER NOT NULL REFERENCES stack,
    device      TEXT NOT NULL,
    variant     TEXT NOT NULL,
    loaded      INTEGER NOT NULL,
    sources     TEXT NOT NULL,
    cache       TEXT NOT NULL
) STRICT;
CREATE INDEX search_by_codelet ON search (codelet_id);

CREATE TABLE trial (
    id            INTEGER PRIMARY KEY,
    search_id     INTEGER NOT NULL REFERENCES search,
    sizes         TEXT NOT NULL,
    configuration TEXT NOT NULL,
    stage         TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    time_us       REAL CHECK (time_us > 0),
    verification  TEXT NOT NULL,
    phase         TEXT,
    cause         TEXT,
    output        TEXT
) STRICT;
CREATE INDEX trial_by_search ON trial (search_id);

CREATE TABLE model (
    series_id    INTEGER NOT NULL REFERENCES series,
    clock        TEXT NOT NULL,
    cache        TEXT NOT NULL,
    fit_version  INTEGER NOT NULL,
    inputs       TEXT NOT NULL,
    last_cell_id INTEGER NOT NULL,
    report       TEXT NOT NULL,
    time_table   BLOB NOT NULL,
    PRIMARY KEY (series_id, clock, cache)
) STRICT;

CREATE TABLE observation (
    id        INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL REFERENCES series,
    band      INTEGER NOT NULL,
    sizes     TEXT NOT NULL,
    time_us   REAL NOT NULL CHECK (time_us > 0),
    host      TEXT NOT NULL,
    stored_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
) STRICT;
CREATE INDEX observation_by_series ON observation (series_id);

CREATE TABLE correction (
    series_id    INTEGER PRIMARY KEY REFERENCES series,
    observations INTEGER NOT NULL,
    drift        REAL NOT NULL,
    factors      BLOB NOT NULL
) STRICT;

CREATE TABLE lender (
    codelet TEXT NOT NULL,
    device  TEXT NOT NULL,
    host    TEXT NOT NULL,
    nodes   INTEGER NOT NULL,
    PRIMARY KEY (codelet, device, host)
) STRICT, WITHOUT ROWID;
)";

// For people who write SQL; perfcal itself uses none.
constexpr const char* views = R"(
CREATE VIEW results AS
SELECT cell.id AS cell_id, run_id, run.kind, label, host, started_at, codelet.name AS codelet, device,
       hardware.name AS hardware, driver, variant, loaded, cell.sizes, process, outcome, verification, phase,
       cause, output, watts
FROM cell
JOIN series ON series.id = series_id
JOIN run ON run.id = run_id
JOIN codelet ON codelet.id = codelet_id
JOIN hardware ON hardware.id = hardware_id
JOIN stack ON stack.id = stack_id;

CREATE VIEW times AS
SELECT run_id, kind, label, host, started_at, codelet, device, hardware, driver, variant, loaded, sizes, process,
       verification, clock, cache, median_us, low_us, high_us, doubts, watts
FROM results JOIN timing USING (cell_id);

CREATE VIEW failures AS
SELECT run_id, kind, label, host, started_at, codelet, device, hardware, driver, variant, loaded, sizes, outcome,
       phase, cause, output
FROM results WHERE phase IS NOT NULL;
)";

// Format 1 did not store a series' constraints, so they are recovered as far as its rows show them: a
// requirement from the sizes that were skipped for it, the default from a search's first trial, and a card's
// memory from its CUDA identity.
constexpr const char* add_builds_and_constraints = R"(
CREATE TABLE build (
    id          INTEGER PRIMARY KEY,
    inputs      TEXT NOT NULL,
    run_path    TEXT NOT NULL,
    environment TEXT NOT NULL,
    UNIQUE (inputs, run_path, environment)
) STRICT;
ALTER TABLE search ADD build_id INTEGER REFERENCES build;
ALTER TABLE search ADD libraries TEXT NOT NULL DEFAULT '{}';
ALTER TABLE series ADD build_id INTEGER REFERENCES build;
ALTER TABLE series ADD constraints TEXT NOT NULL DEFAULT '';

CREATE TEMP TABLE unmet AS
SELECT DISTINCT codelet_id, variant, backend, substr(cause, length('it requires ') + 1) AS requirement
FROM cell JOIN series ON series.id = series_id JOIN hardware ON hardware.id = hardware_id
WHERE outcome = 'skipped' AND cause LIKE 'it requires %';

CREATE TEMP TABLE first_trial AS
SELECT codelet_id, variant, backend, configuration, min(trial.id)
FROM trial JOIN search ON search.id = search_id JOIN hardware ON hardware.id = hardware_id
GROUP BY codelet_id, variant, backend;

CREATE TEMP TABLE card AS
SELECT resource, max(CAST(json_extract(properties, '$.memory') AS INTEGER)) << 30 AS bytes
FROM hardware WHERE backend = 'cuda' AND resource != '' GROUP BY resource;
CREATE INDEX temp.card_by_resource ON card (resource);

UPDATE series SET constraints = (
    SELECT json_object(
        'capacity', json_object(
            'largest_buffer', 0,
            'total', coalesce((SELECT bytes FROM card WHERE resource = hardware.resource), 0)),
        'defaults', json(coalesce(
            (SELECT configuration FROM first_trial
             WHERE (codelet_id, variant, backend) = (series.codelet_id, series.variant, hardware.backend)),
            json_extract(series.tuning, '$.ranges[0].configuration'))),
        'require', json((
            SELECT json_group_array(requirement) FROM unmet
            WHERE (codelet_id, variant, backend) = (series.codelet_id, series.variant, hardware.backend))))
    FROM hardware WHERE hardware.id = series.hardware_id);
DROP TABLE unmet;
DROP TABLE first_trial;
DROP TABLE card;
)";

constexpr const char* add_health = R"(
CREATE TABLE health (
    id        INTEGER PRIMARY KEY,
    run_id    INTEGER NOT NULL REFERENCES run,
    device    TEXT NOT NULL,
    name      TEXT NOT NULL,
    measured  REAL,
    expected  REAL,
    unit      TEXT NOT NULL,
    status    TEXT NOT NULL,
    cause     TEXT NOT NULL,
    next_step TEXT NOT NULL,
    prevented INTEGER NOT NULL,
    ignored   INTEGER NOT NULL
) STRICT;
CREATE INDEX health_by_run ON health (run_id);
)";

/// From format 1 to 2, from 2 to 3, and so on. A change to what is stored adds one, and a database of the new
/// format to tests/db/formats.
constexpr std::array<const char*, format_version - 1> migrations{add_builds_and_constraints, add_health};

}  // namespace

void create_schema(Connection& connection) {
    connection.script(tables);
    for (const char* step : migrations) connection.script(step);
    connection.script(views);
    connection.script(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, format_version));
}

std::span<const char* const> known_migrations() {
    return migrations;
}

void migrate(Connection& connection, std::span<const char* const> steps) {
    // A step may rebuild a table that others refer to, and this cannot change within a transaction.
    connection.script("PRAGMA foreign_keys = OFF");
    Transaction transaction(connection, Transaction::Kind::write);
    connection.script(
        "PRAGMA writable_schema = ON");  // or ALTER TABLE would stop at the views, which it may not read
    for (int64_t version = connection.run("PRAGMA user_version"); version <= std::ssize(steps); ++version) {
        connection.script(steps[version - 1]);
        connection.script(fmt::format("PRAGMA user_version = {}", version + 1));
    }
    connection.script("PRAGMA writable_schema = OFF");
    if (connection.query("PRAGMA foreign_key_check").next())
        throw Error(
            "the database cannot be brought up to date, as some rows refer to missing ones; it was left "
            "untouched, so restore it from a backup");
    transaction.commit();
}

std::string first_altered_table(Connection& connection) {
    const auto columns_of = [](Connection& database, const std::string& table) {
        Rows rows = database.query(
            R"(SELECT group_concat(name || ' ' || type || "notnull" || pk || hidden) FROM pragma_table_xinfo(?))",
            {table});
        return rows.next() ? rows.text(0) : "";
    };
    static const auto expected = [&] {
        Connection sound(":memory:", Connection::Mode::create);
        create_schema(sound);
        std::map<std::string, std::string> all;
        for (Rows names = sound.query("SELECT name FROM sqlite_schema WHERE type = 'table'"); names.next();)
            all[names.text(0)] = columns_of(sound, names.text(0));
        return all;
    }();
    for (const auto& [table, columns] : expected) {
        if (columns_of(connection, table) != columns) return table;
    }
    return "";
}

}  // namespace perfcal
