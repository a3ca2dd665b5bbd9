-- A dump of a database that perfcal made in format 2. Once that is released, this file never changes.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE home (uuid TEXT NOT NULL) STRICT;
INSERT INTO home VALUES('1ce467585ccd9cab39144c2e7463ed76');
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
INSERT INTO run VALUES(1,'598adcd797c481f8c8591df2198c0ec9','1ce467585ccd9cab39144c2e7463ed76','import','old','node1','perfcal import b.csv --label old','1.0.0',0,0.0,0.0,0.0,'{"caches":{},"cores":0,"numa_nodes":[],"packages":0,"threads":0}','{}','[]','complete','2026-12-29T16:26:41.860Z','2026-12-29T16:26:41.861Z',0);
INSERT INTO run VALUES(2,'388ca6da65d0f97df8531e527cde1373','1ce467585ccd9cab39144c2e7463ed76','import','','node1','perfcal import c.json','1.0.0',0,0.0,0.0,0.0,'{"caches":{},"cores":0,"numa_nodes":[],"packages":0,"threads":0}','{}','[]','complete','2026-12-29T16:26:41.873Z','2026-12-29T16:26:41.875Z',0);
INSERT INTO run VALUES(3,'49b6e16b2c35e64c66ea7ede7be0195a','1ce467585ccd9cab39144c2e7463ed76','calibrate','','node1','perfcal calibrate scale --device cpu','1.0.0',1499401322,60.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:26:41.894Z','2026-12-29T16:26:42.113Z',0);
INSERT INTO run VALUES(4,'e7753df80c00cc7e60a5b050d89125b2','1ce467585ccd9cab39144c2e7463ed76','tune','','node1','perfcal tune scale --device cpu --budget 5s','1.0.0',3280089302,5.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:26:42.141Z','2026-12-29T16:26:42.562Z',0);
INSERT INTO run VALUES(5,'e6958aafd34c46fdda6b1ce65c592f4d','1ce467585ccd9cab39144c2e7463ed76','qualify','new','node1','perfcal qualify scale --device cpu --label new --processes 2','1.0.0',4119891037,120.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:26:42.591Z','2026-12-29T16:26:42.871Z',0);
CREATE TABLE hardware (
    id         INTEGER PRIMARY KEY,
    backend    TEXT NOT NULL,
    name       TEXT NOT NULL,
    resource   TEXT NOT NULL,
    properties TEXT NOT NULL,
    UNIQUE (backend, name, resource, properties)
) STRICT;
INSERT INTO hardware VALUES(1,'cuda','imported','','{}');
INSERT INTO hardware VALUES(2,'cuda','NVIDIA A100','','{}');
INSERT INTO hardware VALUES(3,'cpu','Intel(R) Xeon(R) Processor, 1 core','host','{"cores":"1","model":"Intel(R) Xeon(R) Processor"}');
CREATE TABLE stack (
    id         INTEGER PRIMARY KEY,
    driver     TEXT NOT NULL,
    properties TEXT NOT NULL,
    files      TEXT NOT NULL,
    UNIQUE (driver, properties, files)
) STRICT;
INSERT INTO stack VALUES(1,'old','{}','{}');
INSERT INTO stack VALUES(2,'','{}','{}');
INSERT INTO stack VALUES(3,'Linux 7.3.0-fc-v793','{"compiler":"cc (Debian 12.2.0-14+deb12u1) 12.2.0","os_kernel":"Linux 7.3.0-fc-v793"}','{"/usr/bin/cc":"73fd18573cccead14b1f8b3063653727"}');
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
INSERT INTO codelet VALUES(2,'add','d5ccb67ffa43efd5','','[{"from":1,"multiple_of":1,"name":"n","to":9007199254740992}]','','','[]');
INSERT INTO codelet VALUES(3,'scale','b0e60623701849e3','','[{"from":1024,"multiple_of":1,"name":"n","to":1032}]','','','[{"access":"read","bytes":"floor(n) * 4","name":"x"},{"access":"write","bytes":"floor(n) * 4","name":"y"}]');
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
, build_id INTEGER REFERENCES build, constraints TEXT NOT NULL DEFAULT '') STRICT;
INSERT INTO series VALUES(1,1,1,1,1,'cuda0','imported','{"exceptions":[],"ranges":[{"configuration":{},"from":1.0}]}',0,'','{}','{}','{}','model',1,NULL,'{"capacity":{"largest_buffer":0,"total":0},"defaults":{},"require":[]}');
INSERT INTO series VALUES(2,2,2,2,2,'cuda0','imported','{"exceptions":[],"ranges":[{"configuration":{"block":"1"},"from":1.0}]}',0,'','{}','{}','{}','model',1,NULL,'{"capacity":{"largest_buffer":0,"total":0},"defaults":{},"require":[]}');
INSERT INTO series VALUES(3,3,3,3,3,'cpu','simd','{"exceptions":[],"ranges":[{"configuration":{"PASSES":"20"},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{}','model',0,1,'{"capacity":{"largest_buffer":0,"total":25273536512},"defaults":{"PASSES":"20"},"require":["n % 4 == 0"]}');
INSERT INTO series VALUES(4,3,3,3,3,'cpu','wrong','{"exceptions":[],"ranges":[{"configuration":{},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{}','model',1,1,'{"capacity":{"largest_buffer":0,"total":25273536512},"defaults":{},"require":[]}');
INSERT INTO series VALUES(5,4,3,3,3,'cpu','simd','{"exceptions":[],"ranges":[{"configuration":{"PASSES":"1"},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{}','model',1,1,'{"capacity":{"largest_buffer":0,"total":25273536512},"defaults":{"PASSES":"20"},"require":["n % 4 == 0"]}');
INSERT INTO series VALUES(6,5,3,3,3,'cpu','simd','{"exceptions":[],"ranges":[{"configuration":{"PASSES":"1"},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{}','model',0,1,'{"capacity":{"largest_buffer":0,"total":25273536512},"defaults":{"PASSES":"20"},"require":["n % 4 == 0"]}');
INSERT INTO series VALUES(7,5,3,3,3,'cpu','wrong','{"exceptions":[],"ranges":[{"configuration":{},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{"alone":"it fails again","unoptimised":"it builds but fails with -O0: wrong_result"}','model',0,1,'{"capacity":{"largest_buffer":0,"total":25273536512},"defaults":{},"require":[]}');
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
INSERT INTO cell VALUES(4,2,'[100]',0,0,0,0,'ok','none',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(5,3,'[1029]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(6,3,'[1031]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(7,3,'[1025]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(8,3,'[1027]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(9,3,'[1030]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(10,3,'[1026]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(11,3,'[1024]',0,1,1499401322,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(12,4,'[1027]',0,1,1499401322,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected -1.0339055 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(13,3,'[1032]',2,2,1499401322,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(14,3,'[1032]',5,2,1499401322,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(15,3,'[1024]',5,2,1499401322,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(16,5,'[1029]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(17,5,'[1031]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(18,5,'[1025]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(19,5,'[1027]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(20,5,'[1030]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(21,5,'[1026]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(22,5,'[1024]',0,1,3280089302,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(23,5,'[1032]',2,1,3280089302,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(24,5,'[1032]',5,1,3280089302,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(25,5,'[1024]',5,1,3280089302,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(26,6,'[1029]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(27,6,'[1031]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(28,6,'[1025]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(29,6,'[1027]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(30,6,'[1030]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(31,6,'[1026]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(32,7,'[1027]',0,1,4119891037,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected 0.55725604 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(33,6,'[1024]',0,1,4119891037,17,'ok','full',0.0,NULL,NULL,NULL,0.0,11.517999649047851562,23.935169219970703125,0.0,NULL);
INSERT INTO cell VALUES(34,7,'[1027]',0,1,4119891037,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected 0.55725604 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(35,6,'[1024]',1,2,4119891038,17,'ok','full',0.0,NULL,NULL,NULL,0.0,8.6979999542236328125,16.718492507934570312,0.0,NULL);
INSERT INTO cell VALUES(36,6,'[1032]',1,2,4119891038,17,'ok','full',0.0,NULL,NULL,NULL,0.0,8.6885004043579101562,16.712965011596679687,0.0,NULL);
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
INSERT INTO timing VALUES(4,'host','warm','imported',1,500.0,500.0,500.0,0,X'0000fa43',X'00');
INSERT INTO timing VALUES(11,'host','warm','wall',5,1.892600000000000282,1.8702000000000000845,1.9058000000000001605,0,X'7446f43f7dd0f33f7dd0f33fbf7ddd3f98ddf33fbec1e73f64ccdd3f6154f23ff628fc3f5a64fb3f41f1f33fa2b4f73fea95f23fe78cf83ff2d2ed3f13610b40ecc0f93f2575d23f3cbdd23fbc05e23fb1bfec3f8716e93f94f6c63f295cbf3f24b9dc3fb1bfdc3f89d2ce3f8351d93f7424d73f8d97ee3f4694e63fcb10e73fb762ef3fe3c7f83f211fd43fd881c33f4850dc3f20d2ef3f8e06f03f24b9ec3f39b4e83fb29def3f1c7cf13fa54ee03f3c4ef13f228ed53f6ff0f53f9fcdfa3fc139f33f728aee3f5a64fb3f1058f93f1895e43f6666f63f45d8f03f3ee8014098ddf33fb37bf23f5f29eb3fb3ea0b40b1bfec3f9ca2e33f986ef23f0e2df23fbe30f93fefc9f33f0534d13f09f9f03f55c1e83f8716e93f280ffb3f5d6df53fb072f83f44faed3f7aa5ec3f643bff3f79e9f63f431cfb3f94f6f63fb003f73f13f20140e336fa3f6076ef3fc139f33f90a0f83fb98df63f77beef3f0c02fb3fb537f83f840def3f151df93fa089004016fbfb3fb459f53f12a5ed3f1748e03f12a5ad3ff775b03fe78cb83f8d28ad3fda1bac3f7fd9ad3f0456ae3f4a7ba33f6154b23f16fbeb3fc3f5d83fd26fef3f66f7f43fd578094010e90f4085eb1140d95f4640b1bf4440b37b4a4097ff40402eff494080b748409621464029ed3d40645d44407593cc40aa600c40d122134085eb11406744f93f0000d03f36abde3f',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(13,'host','warm','wall',24,1.8627083333333334103,1.8026666666666666394,1.9157083333333333463,0,X'c976f63f1eccfb3f7d3ff93f6b75f83f7605fa3ff79a004039fbee3f1f3efb3f7ccdff3f7ccd0140f79af93fd1221a40f80cfd3f7c8602405b1d0240af00fd3fe0081440e1c1ca3f489aaa3f6abce23f5555d13fff8df03fc3f5274023db2e404da91a403842fd3ffbf0f73f8988084054e3ff3f14ae2840e7fbf13f958af93fa5e203404219ff3fba900140ba900240666601402678024077be0240ee35f53f65f4ea3fb63aea3fb63ae43faaf1e83ff119ea3f97b5f03fb63af63f60e52b400000f23fa70dee3f66adee3f0e2dee3fb29def3f77bee73fe517ed3f0681f13f4c37f53fdd240440865d064015670240f853e73f9134ed3fc74be93f7a5bf43f39fbf83fcdcc6340e233f03fb63a0b40fd620c400dbb03401792fe3fb12b00408207024021b00140f4b6024071f60040da870940c8bde63f304fe23fec5109405146dd3f34ecf23fa18cd63f304fd83ff4fd1940c1cabf3fd631933f9cc4943fe9269b3f9f61953f0c49933f65f4c03f37d0df3f8023923f8afa933fc1ca933fedc39b3f754c943f9d36943f2ace923fac1c943fc011943f1d13943f8afa933feadfc83f7b14943f2678943fd815943fa245943f77be933f073a933f9b0bb73fe5179b3f8b6c953f0c49933f9a99913fe517933ffd62933fc23c933f1b2f933f88cf9a3f958a933f0a1e943fcae8933f20f7943ff344933f2ace943f59ab953f',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(14,'host','warm','wall',24,1.8575833333333333641,1.8358750000000001456,1.9082083333333335062,0,X'2e2402401d5a2b40a69b0340b6f31440ad8e1540bcbb1440b7ac1440fb37144005c805406e590340f4fd0440a2fe0340537104404da9064044440640aaf10840b4c804405d48054036172740958a0d40f85314401567094068d8f33f52b8d43f5f73d53fac1cdc3fe689d63f050fd43fe7fbe53fad8eeb3faf00e13f39fbda3ffd1bcf3f0172cb3f8479d23f8c25d93ff80cd93f17d9e43f80dc03400e2d1740c976f23f9f61bb3f72aff93f3108d03fa470bf3fdedde53f4728cd3f8716dd3f28eaeb3f819502406482fb3f1567f93f958add3fc011c43f7f6ac63fadd5b33f6da013402b87e03f9c7ddc3f6f12c53f713dda3f9a99d73fa470d93ffd1bdd3f4219f13f1058eb3f7a5bb23fbd2dab3fdf96bf3f7ccd0a40a245f43fec0af23fdcb2f43f2c40f43f0c49fb3fc3aed63f907b1a403c98e93f3bdfd13f3f7cdc3f57c7e83fb63aee3f86a4eb3f039dec3f20f7e03f6de7ef3f6891f13fb6f30c40ec51424045fd0e40cdcc004028eafd3ff4fdea3fc976e83f304f22404cf0e63f19bde73f1792ec3fe8b4eb3fcc13f33fba49f03f43d2f23f1f3eeb3fd069f33fdf4fed3faaf1e83f77beeb3f0a1eec3f0456e83f63c9e93f0c49e93f986eb63f77bebb3f84790b40d815c63fd0691440d7a3014084795d40e5170040a18cfe3f4b7e0040ff8d0040ba90004093180740073af93fda87fd3ffbf0e53f85ebe93f',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(15,'host','warm','wall',26,2.0361923076923078568,1.9373846153846152606,2.0704230769230766995,0,X'4e342040452ce73fdcb1ef3fde69e83f3a55eb3f6de7eb3f0ac0dd3f2b700440275f0c4039b40840c9d20a407a5c1140868c1840c7a7174052cf1840f90b184037443b40904c164069bf19407aa11740313618409232174050761940a1d217403dae16408dae1440e3491340f2e913407f3c1440709c134031c38540c81a0640de690440db270340ff470340ca4505409a0ce03f8039eb3fa49ee93f70e1f93fd41c05404bad004011b4014006811140dd3b144038b70d409b230240307e2b407199024065970340d081044083c002401ba20340700f0640f22e024067d90440e9b30a40723afd3f5d30f53f9515cf3fff47cf3fde69e03ff7e0e43fe163e63fc593de3fb4c8d63fbe15de3f9249e53f5f2de03f0259eb3ff922da3f7437d83f4f1ae13f8b3edb3faaace03fcbfde53f5c61e63fa70ee33f59c3e03f91bfe03fe840e43fa3fdd63f47853a40dc6cc53ff22ec63fd27eeb3fab92f53fc10f0840002e244090f0254009da2440a76a3b402dc91b4093ea3f402fddec3f7ce3cc3f4a515c4013dff03fdc8307400e2d0640017302402e0ec63fd82dbd3fdf66d33ff628c43f09f1b63f8cf6c33f38fcf73fd7bafe3f6d4304402e250040247c0040dc830340e4460640bda22b4095d00040538705402d9bff3fa487e33f31c3c13f87bae83ffa50f63ffac3084022961340a7f70840128314401f6ef53f792ed93f',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(22,'host','warm','wall',278,0.10112589928057551247,0.099258992805755383304,0.10699280575539567295,0,X'181bcf3dd634c23d57b2c83d4315c33ddd43be3dafccc43deabace3da1cec83d24d5c23d66cbcd3d92e7c53d0d9fcb3d5d7a113ec6edca3d4c48cb3d6105cd3d34b9da3d5664da3db2d2dc3df184df3d3714dc3df3c6df3df9a3d93dba31cf3d7ebee13d4978e43dae57df3d8e52833e0b1fdb3d3966da3d5327cd3d',X'00000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(23,'host','warm','wall',247,0.10263562753036438446,0.097404858299595123427,0.10491497975708501122,0,X'a132d23d337cc73d39a9c53d0d56c23d5237d03db148d33dd630da3dd9ead43d1e3bd23d3824d03d4e3fd73d49fedc3dff38d23daaddd63d0e44d03d7404253d9eef273decfe253d3bbeb33d0e55aa3d52d71d3ef2f14c3ec390373eee4ac93d1386e23d',X'00000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(24,'host','warm','wall',218,0.095068807339449570847,0.084316513761467884457,0.10556880733944955241,0,X'ed54983d031db83d7c6da53ddbccb13d7534d83d2bf7853df5f78b3d5bf7ab3d9a99993d1959ca3d20d0933dac0fae3da752d93db902e73d6094df3d1669df3d532c113e3a31e43d6fb3c23d23aeac3d7db8cd3de473a83dba91d43dfa94bf3d2e38e23dc7dfca3dac18d73d5a45bd3d5a18303e2b32a23d5a18f03d',X'00000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(25,'host','warm','wall',263,0.087958174904942981742,0.085775665399239559016,0.094102661596958181444,0,X'c869d03d2ce8db3d5387da3d50a7b63db565b13d27abaf3d224dad3dc81cb03d8440a93ded82b93d7116ba3dc7ebae3d711bb43d592ac63d30b6d43d990acd3d89d1ac3d71a6063ee5b8c03d0331be3d2e28883d6a23b43d19eeb03d8077aa3d3bfcab3d',X'00000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(33,'host','warm','wall',248,0.11644758064516126661,0.10495161290322578551,0.1200725806451612837,0,X'7bcb583e40c7483ed4df0c3f8543d63d8f30eb3d3a8fb83d7de7d03da685d33d7ed8f13dbf1bf43d9de8f53ddbb0f93ddff0d63d25a7ea3dd8aae23db013f23d6044e73d1465423e45c5f23d127cee3d',X'0000020000000000000000000000000000000000');
INSERT INTO timing VALUES(35,'host','warm','wall',430,0.062920930232558153205,0.060290697674418615437,0.064362790697674421291,0,X'08d9803df601763daa8a793db874793d4968743d8471693dab0b753d61f3763d8a5b823d24fb993ddb95e43d7333853dce56853d8a55843dd4fe803de251843db5a07b3d59e0803da4d0833d9929833d7b87833d268d7a3ddae66f3df545703d',X'000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(36,'host','warm','wall',405,0.062943209876543199099,0.062432098765432104958,0.06371604938271605012,0,X'2233803d903a833d3026803dcdb87f3d7556773dde91d23db3847e3d59c7823d6fae813d2d1b823d399e873d0285813dc78c813d3530833d8d527b3d8f7d823d9e91843dee92803d18e2993d2c6a7c3d5fe8803d90467e3d008a663d9852733dc2a3803d',X'00000000000000000000000000000000000000000000000000');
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
, build_id INTEGER REFERENCES build, libraries TEXT NOT NULL DEFAULT '{}') STRICT;
INSERT INTO search VALUES(1,2,2,2,2,'cuda0','imported',0,'{}','warm',NULL,'{}');
INSERT INTO search VALUES(2,4,3,3,3,'cpu','simd',0,'{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','warm',1,'{}');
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
INSERT INTO trial VALUES(3,2,'[1024]','{"PASSES":"20"}','scouting','ok',1.1351627906976746729,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(4,2,'[1024]','{"PASSES":"20"}','scouting','ok',1.1335333333333332817,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(5,2,'[1032]','{"PASSES":"20"}','scouting','ok',1.1476785714285715478,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(6,2,'[1032]','{"PASSES":"20"}','search','ok',1.141452380952380663,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(7,2,'[1032]','{"PASSES":"1"}','search','ok',0.086320987654320974202,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(8,2,'[1024]','{"PASSES":"20"}','search','ok',1.1281621621621620299,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(9,2,'[1024]','{"PASSES":"1"}','search','ok',0.057635761589403970706,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(10,2,'[1024]','{"PASSES":"1"}','finals','ok',0.098038167938931303213,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(11,2,'[1024]','{"PASSES":"20"}','finals','ok',1.8998999999999999221,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(12,2,'[1032]','{"PASSES":"1"}','finals','ok',0.10168060836501903454,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(13,2,'[1032]','{"PASSES":"20"}','finals','ok',1.8717826086956521614,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(14,2,'[1024]','{"PASSES":"1"}','finals','ok',0.10236337209302326378,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(15,2,'[1024]','{"PASSES":"20"}','finals','ok',1.1409186046511627932,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(16,2,'[1032]','{"PASSES":"20"}','finals','ok',1.8881538461538460715,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(17,2,'[1032]','{"PASSES":"1"}','finals','ok',0.11772332015810277328,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(18,2,'[1024]','{"PASSES":"1"}','finals','ok',0.057130681818181809628,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(19,2,'[1024]','{"PASSES":"20"}','finals','ok',1.1327674418604651851,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(20,2,'[1032]','{"PASSES":"20"}','finals','ok',1.1440624999999999822,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(21,2,'[1032]','{"PASSES":"1"}','finals','ok',0.11106451612903225911,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(22,2,'[1024]','{"PASSES":"20"}','finals','ok',2.092891304347825887,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(23,2,'[1024]','{"PASSES":"1"}','finals','ok',0.057757847533632278302,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(24,2,'[1032]','{"PASSES":"20"}','finals','ok',1.1458333333333332593,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(25,2,'[1032]','{"PASSES":"1"}','finals','ok',0.056778538812785390998,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(26,2,'[1024]','{"PASSES":"1"}','finals','ok',0.055385245901639339194,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(27,2,'[1024]','{"PASSES":"20"}','finals','ok',1.1360952380952382689,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(28,2,'[1032]','{"PASSES":"1"}','finals','ok',0.089267241379310344195,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(29,2,'[1032]','{"PASSES":"20"}','finals','ok',1.9437058823529411721,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(30,2,'[1024]','{"PASSES":"1"}','finals','ok',0.055652173913043473385,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(31,2,'[1024]','{"PASSES":"20"}','finals','ok',1.1401951219512196367,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(32,2,'[1032]','{"PASSES":"20"}','finals','ok',1.9268846153846150848,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(33,2,'[1032]','{"PASSES":"1"}','finals','ok',0.11905147058823530026,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(34,2,'[1024]','{"PASSES":"1"}','finals','ok',0.094565040650406509414,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(35,2,'[1024]','{"PASSES":"20"}','finals','ok',1.8550192307692308091,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(36,2,'[1032]','{"PASSES":"20"}','finals','ok',1.934538461538461318,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(37,2,'[1032]','{"PASSES":"1"}','finals','ok',0.10084172661870503817,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(38,2,'[1024]','{"PASSES":"1"}','finals','ok',0.058058558558558556739,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(39,2,'[1024]','{"PASSES":"20"}','finals','ok',1.1272558139534885057,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(40,2,'[1032]','{"PASSES":"1"}','finals','ok',0.055736017897091712225,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(41,2,'[1032]','{"PASSES":"20"}','finals','ok',1.8570294117647059284,'full',NULL,NULL,NULL);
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
INSERT INTO model VALUES(2,'host','warm',2,'9bfa25660d991953',4,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"none"}],"chosen":{"error":null,"family":"history","formula":"the measured time"},"contenders":[{"error":null,"family":"history","formula":"the measured time"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000005940000000000000f03f000000000000f03f000000000000f03f0000000000005940000000000000f03f000000000000f03f000000000000f03f0000000000005940000000000000f03f000000000000000000000000000000000000000000000000cdccccccccccdc3f00000000000000000000000000000000000000000000000000000000000000000100000000000000640000000000000001000000000000000000000000407f401c4d17dc5c7ff13f0000000000000000000000000000f83f0100000000000000000000000000594001000000000000000000fa4301000000000000000000bf3f64396330663136623532346131666332');
INSERT INTO model VALUES(5,'host','warm',2,'f2a06fb58c9b26bd',25,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"full"}],"chosen":{"error":null,"family":"history","formula":"the measured times, joined by power laws in n"},"contenders":[{"error":null,"family":"history","formula":"the measured times, joined by power laws in n"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000009040000000000000f03f000000000000f03f000000000000f03f0000000000209040000000000000f03f000000000000f03f000000000000f03f00000000002090400000000000001040000000000000000000000000000000000000000000000000000000000000e03f00000000000000000000000000000000000000000000000000000000000000000200000000000000000400000000000008040000000000000200000000000000621e692de833b83fdc3ee3d2a647f23f251f0501614eb93fdc3ee3d2a647f23f0000000000000000000000000000f83f020000000000000000000000000090400000000000209040020000000000000000a0c13d0070ca3d02000000000000000000bf3f0000bf3f35343436616139303664633563363738');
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
CREATE TABLE build (
    id          INTEGER PRIMARY KEY,
    inputs      TEXT NOT NULL,
    run_path    TEXT NOT NULL,
    environment TEXT NOT NULL,
    UNIQUE (inputs, run_path, environment)
) STRICT;
INSERT INTO build VALUES(1,'{"/usr/include/stdc-predef.h":"d2cd23d6cdc4b65d","/usr/lib/gcc/x86_64-linux-gnu/12/crtbeginS.o":"74e44500b7258a9f","/usr/lib/gcc/x86_64-linux-gnu/12/crtendS.o":"afe91831042882af","/usr/lib/gcc/x86_64-linux-gnu/12/crtoffloadbegin.o":"9a1de2c6c6ae713f","/usr/lib/gcc/x86_64-linux-gnu/12/crtoffloadend.o":"fdf37f801ea7c16d","/usr/lib/gcc/x86_64-linux-gnu/12/libgcc.a":"8bb054fd991a98c9","/usr/lib/gcc/x86_64-linux-gnu/12/libgcc_s.so":"31c934fdd357bc45","/usr/lib/gcc/x86_64-linux-gnu/12/libgomp.so":"44e6dbc25e57484c","/usr/lib/x86_64-linux-gnu/crti.o":"a6257b28e7cd28d3","/usr/lib/x86_64-linux-gnu/crtn.o":"42000d83982457dd","/usr/lib/x86_64-linux-gnu/libc.so":"b3e1735bb56f2702","/usr/lib/x86_64-linux-gnu/libc.so.6":"19d040087381b3e1964098e82b64475f","/usr/lib/x86_64-linux-gnu/libc_nonshared.a":"7f16b642cec58c39","/usr/lib/x86_64-linux-gnu/libgcc_s.so.1":"686ea6e7e8829b08","/usr/lib/x86_64-linux-gnu/libm.so":"cf30d93e22077214","/usr/lib/x86_64-linux-gnu/libm.so.6":"58f98d06626bfe48","/usr/lib/x86_64-linux-gnu/libmvec.so.1":"8c895bdcd821bc7d","/usr/lib/x86_64-linux-gnu/libpthread.a":"9204bba8fa28f5bf","/usr/lib64/ld-linux-x86-64.so.2":"3afd16feb2f07d09"}','','{}');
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
PRAGMA application_id = 1346584908; PRAGMA user_version = 2;
