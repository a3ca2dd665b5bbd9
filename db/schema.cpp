#include "db/schema.h"

#include <fmt/core.h>

namespace perfcal {
namespace {

// docs/database.md describes each column.
constexpr const char* tables = R"(
CREATE TABLE run (
    id          INTEGER PRIMARY KEY,
    uuid        TEXT NOT NULL UNIQUE DEFAULT (lower(hex(randomblob(16)))),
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
    started_at  TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    finished_at TEXT
) STRICT;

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
) STRICT;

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
)";

}  // namespace

void create_schema(Connection& connection) {
    connection.script(tables);
    connection.script(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, format_version));
}

}  // namespace perfcal
