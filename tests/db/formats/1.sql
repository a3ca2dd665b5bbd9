-- A dump of a database of format 1. Once that is released, this file never changes.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE home (uuid TEXT NOT NULL) STRICT;
INSERT INTO home VALUES('172ac1a27f8d178a608cf2d48782d0ee');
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
INSERT INTO run VALUES(1,'598adcd797c481f8c8591df2198c0ec9','172ac1a27f8d178a608cf2d48782d0ee','import','old','node1','perfcal import b.csv --label old','0.1.0',0,0.0,0.0,0.0,'{"caches":{},"cores":0,"numa_nodes":[],"packages":0,"threads":0}','{}','[]','complete','2026-12-26T20:42:07.617Z','2026-12-26T20:42:07.618Z',0);
INSERT INTO run VALUES(2,'4fa3a85dc318962a3d616527066d3019','172ac1a27f8d178a608cf2d48782d0ee','calibrate','','node1','perfcal calibrate scale --device cpu','0.1.0',3748573619,60.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 32 KiB","L2":"2 x 1 MiB","L3":"1 x 32 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1000065","os_kernel":"Linux 7.3.0-fc-v793","processor":"AMD EPYC"}','[]','complete','2026-12-26T20:42:07.645Z','2026-12-26T20:42:07.751Z',0);
INSERT INTO run VALUES(3,'388ca6da65d0f97df8531e527cde1373','172ac1a27f8d178a608cf2d48782d0ee','import','','node1','perfcal import c.json','0.1.0',0,0.0,0.0,0.0,'{"caches":{},"cores":0,"numa_nodes":[],"packages":0,"threads":0}','{}','[]','complete','2026-12-26T20:42:07.762Z','2026-12-26T20:42:07.763Z',0);
CREATE TABLE hardware (
    id         INTEGER PRIMARY KEY,
    backend    TEXT NOT NULL,
    name       TEXT NOT NULL,
    resource   TEXT NOT NULL,
    properties TEXT NOT NULL,
    UNIQUE (backend, name, resource, properties)
) STRICT;
INSERT INTO hardware VALUES(1,'cuda','imported','','{}');
INSERT INTO hardware VALUES(2,'cpu','AMD EPYC, 1 core','host','{"cores":"1","model":"AMD EPYC"}');
CREATE TABLE stack (
    id         INTEGER PRIMARY KEY,
    driver     TEXT NOT NULL,
    properties TEXT NOT NULL,
    files      TEXT NOT NULL,
    UNIQUE (driver, properties, files)
) STRICT;
INSERT INTO stack VALUES(1,'old','{}','{}');
INSERT INTO stack VALUES(2,'Linux 7.3.0-fc-v793','{"compiler":"cc (Debian 12.2.0-14+deb12u1) 12.2.0","os_kernel":"Linux 7.3.0-fc-v793"}','{"/usr/bin/cc":"73fd18573cccead1"}');
INSERT INTO stack VALUES(3,'','{}','{}');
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
INSERT INTO codelet VALUES(1,'blur','d5ccb67ffa43efd5','','[{"from":1,"multiple_of":1,"name":"n","to":9007199254740992}]','','','[]');
INSERT INTO codelet VALUES(2,'scale','ba81796f487b208d','','[{"from":1024,"multiple_of":1,"name":"n","to":1024}]','2*n','12*n','[{"access":"read","bytes":"floor(n) * 4","name":"x"},{"access":"readwrite","bytes":"floor(n) * 4","name":"y"}]');
INSERT INTO codelet VALUES(3,'add','d5ccb67ffa43efd5','','[{"from":1,"multiple_of":1,"name":"n","to":9007199254740992}]','','','[]');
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
INSERT INTO series VALUES(1,1,1,1,1,'cuda0','imported','{"exceptions":[],"ranges":[{"configuration":{},"from":1.0}]}',0,'','{}','{}','{}','model',1);
INSERT INTO series VALUES(2,2,2,2,2,'cpu','simd','{"exceptions":[],"ranges":[{"configuration":{},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"4f17abb472f9d6bc","/codelets/scale/scale.toml":"3f719946ee293c1c"}','{"/lib/x86_64-linux-gnu/libc.so.6":"19d040087381b3e1","/lib/x86_64-linux-gnu/libgomp.so.1":"44e6dbc25e57484c","/lib64/ld-linux-x86-64.so.2":"3afd16feb2f07d09"}','{}','model',1);
INSERT INTO series VALUES(3,3,3,1,3,'cuda0','imported','{"exceptions":[],"ranges":[{"configuration":{"block":"1"},"from":1.0}]}',0,'','{}','{}','{}','model',1);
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
INSERT INTO cell VALUES(1,1,'[1000]',0,1,0,0,'ok','none',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(2,1,'[2000]',0,1,0,0,'ok','none',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(3,1,'[4000]',0,1,0,0,'ok','none',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(4,2,'[1024]',0,1,3748573619,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(5,2,'[1024]',4,1,3748573619,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(6,3,'[100]',0,0,0,0,'ok','none',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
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
INSERT INTO timing VALUES(1,'host','warm','imported',1,10.0,10.0,10.0,0,X'00002041',X'00');
INSERT INTO timing VALUES(2,'host','warm','imported',1,20.0,20.0,20.0,0,X'0000a041',X'00');
INSERT INTO timing VALUES(3,'host','warm','imported',1,40.0,40.0,40.0,0,X'00002042',X'00');
INSERT INTO timing VALUES(4,'host','warm','wall',3,0.60999999999999998667,0.6033333333333333881,0.61033333333333328329,0,X'1792263ff6281c3ff6281c3f9a99193f26bf183f824e1b3ff6281c3fce3e1c3f2222223f0e741a3ff6281c3ff6281c3f824e1b3f0e741a3f26bf183fe3ec233f',X'00000000000000000000000000000000');
INSERT INTO timing VALUES(5,'host','warm','wall',3,0.63783333333333325221,0.62466666666666670337,0.65100000000000002309,0,X'f4b62c3f1111313fa529353f7ccd253f93181942c520303fa8c62b3f21b0323f8dde363f21b0323f98272a3fdd6b2e3fc0112a3f9cc4203fbc74333f0c022b3ff4b62c3f17d94e3fcb5a1d3ffbf0193f9318243f4fd41f3f6c2e243fc0112a3f6c2e243f3b26183fdf96153f671f1e3faf00193f8716193f3c98273f6482273f1ca12c3f4c37293f4fd41f3f489a323fec0a303f5371163ffbf0193ff4b62c3fbc74333f9cc4203ff4b62c3f0c022b3f98272a3f3789213f1ecc133f4fd41f3f01b9373f7ccd253f3789213f4c37293fc520303f60e5303f97b51a3faf00193ff4b62c3f9f61173f21b0323ff0a7263f08f3243f6482273fc8bd263fd9ce373faf00193fbc74333fc8bd263f0c022b3f9318243f6482273f60e5303fc0112a3f45fd3b3fc520303f4c37293f1ca12c3f39fb303f560e0d3fec0a303ff853233ff0a7263f4fd41f3ff3441d3fcb5a1d3f671f1e3ff3441d3f28ea1f3f7f6a1c3f7ccd253f4fd41f3ff3441d3f7f6a1c3f0b901b3f3f351e3ff3441d3ff3441d3f34ec2a3f671f1e3f671f1e3f4fd41f3ff3441d3f671f1e3f0b901b3ff3441d3f08f3243f671f1e3f28ea1f3ff3441d3fc3ae203f184b1e3ff853233f671f1e3f6482273f4fd41f3fdbf91e3f28ea1f3ff3441d3f7f6a1c3f97b51a3f109f213f1f3e233f4fd41f3ff3441d3fab63223f671f1e3fc3ae203fdbf91e3fdbf91e3f',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(6,'host','warm','imported',1,500.0,500.0,500.0,0,X'0000fa43',X'00');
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
INSERT INTO search VALUES(1,3,3,1,3,'cuda0','imported',0,'{}','warm');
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
INSERT INTO trial VALUES(1,1,'[100]','{"block":"1"}','search','ok',500.0,'none',NULL,NULL,NULL);
INSERT INTO trial VALUES(2,1,'[100]','{"block":"2"}','search','launch_error',NULL,'none','execute','RuntimeFailedConfig','');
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
INSERT INTO model VALUES(1,'host','warm',2,'39872ef256bf0def',3,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"none"}],"chosen":{"error":{"mean":4.440892098500627e-16,"median":4.440892098500627e-16,"p90":4.440892098500627e-16},"family":"power_law","formula":"0.01*n"},"contenders":[{"error":{"mean":4.440892098500627e-16,"median":4.440892098500627e-16,"p90":4.440892098500627e-16},"family":"power_law","formula":"0.01*n"},{"error":{"mean":4.440892098500627e-16,"median":4.440892098500627e-16,"p90":4.440892098500627e-16},"family":"history","formula":"the measured times, joined by power laws in n"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000408f40000000000000f03f000000000000f03f000000000000f03f000000000040af40000000000000f03f000000000000f03f000000000000f03f000000000040af40220000000000f03f000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000300000000000000e803000000000000d007000000000000a00f00000000000003000000000000000000000000002440812b744bdf52f03f0000000000003440812b744bdf52f03f0000000000004440812b744bdf52f03f0000000000000000000000000000f83f02000000000000000000000000408f40000000000040af400200000000000000000020410000204202000000000000000098823f0098823f38656165313036343962626662343737');
INSERT INTO model VALUES(2,'host','warm',2,'0ab588c593991ba5',5,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"full"}],"chosen":{"error":null,"family":"history","formula":"the measured time"},"contenders":[{"error":null,"family":"history","formula":"the measured time"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000009040000000000000f03f000000000000f03f000000000000f03f0000000000009040000000000000f03f000000000000f03f000000000000f03f0000000000009040000000000000f03f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000010000000000000000040000000000000100000000000000c467d81520f7e33f17bf77dce4baf03f0000000000000000000000000000f83f01000000000000000000000000009040010000000000000000b81f3f01000000000000000000bf3f39653862343162303262353333363665');
INSERT INTO model VALUES(3,'host','warm',2,'9bfa25660d991953',6,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"none"}],"chosen":{"error":null,"family":"history","formula":"the measured time"},"contenders":[{"error":null,"family":"history","formula":"the measured time"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000005940000000000000f03f000000000000f03f000000000000f03f0000000000005940000000000000f03f000000000000f03f000000000000f03f0000000000005940000000000000f03f000000000000000000000000000000000000000000000000cdccccccccccdc3f00000000000000000000000000000000000000000000000000000000000000000100000000000000640000000000000001000000000000000000000000407f401c4d17dc5c7ff13f0000000000000000000000000000f83f0100000000000000000000000000594001000000000000000000fa4301000000000000000000bf3f64396330663136623532346131666332');
CREATE TABLE observation (
    id        INTEGER PRIMARY KEY,
    series_id INTEGER NOT NULL REFERENCES series,
    band      INTEGER NOT NULL,
    sizes     TEXT NOT NULL,
    time_us   REAL NOT NULL CHECK (time_us > 0),
    host      TEXT NOT NULL,
    stored_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
) STRICT;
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
CREATE INDEX run_by_host ON run (host, started_at);
CREATE INDEX serving_series ON series (codelet_id) WHERE serves;
CREATE INDEX series_by_codelet ON series (codelet_id);
CREATE INDEX series_by_run ON series (run_id);
CREATE INDEX cell_by_series ON cell (series_id);
CREATE INDEX failed_cell ON cell (series_id) WHERE phase IS NOT NULL;
CREATE INDEX search_by_codelet ON search (codelet_id);
CREATE INDEX trial_by_search ON trial (search_id);
CREATE INDEX observation_by_series ON observation (series_id);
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
COMMIT;
PRAGMA application_id = 1346584908;
PRAGMA user_version = 1;
