-- A dump of a database that perfcal made in format 1. Once that is released, this file never changes.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE home (uuid TEXT NOT NULL) STRICT;
INSERT INTO home VALUES('165e751303b81eb502e30746ecfddab8');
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
INSERT INTO run VALUES(1,'598adcd797c481f8c8591df2198c0ec9','165e751303b81eb502e30746ecfddab8','import','old','node1','perfcal import b.csv --label old','1.0.0',0,0.0,0.0,0.0,'{"caches":{},"cores":0,"numa_nodes":[],"packages":0,"threads":0}','{}','[]','complete','2026-12-29T16:26:12.808Z','2026-12-29T16:26:12.809Z',0);
INSERT INTO run VALUES(2,'388ca6da65d0f97df8531e527cde1373','165e751303b81eb502e30746ecfddab8','import','','node1','perfcal import c.json','1.0.0',0,0.0,0.0,0.0,'{"caches":{},"cores":0,"numa_nodes":[],"packages":0,"threads":0}','{}','[]','complete','2026-12-29T16:26:12.820Z','2026-12-29T16:26:12.821Z',0);
INSERT INTO run VALUES(3,'7852e4ded09194a0246cdb5f8a29b729','165e751303b81eb502e30746ecfddab8','calibrate','','node1','perfcal calibrate scale --device cpu','1.0.0',2162276519,60.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:26:12.853Z','2026-12-29T16:26:13.047Z',0);
INSERT INTO run VALUES(4,'ae5819631db8fc91bee37c6d4fa3f1f5','165e751303b81eb502e30746ecfddab8','tune','','node1','perfcal tune scale --device cpu --budget 5s','1.0.0',2821751329,5.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:26:13.084Z','2026-12-29T16:26:13.535Z',0);
INSERT INTO run VALUES(5,'0b836b625e78de089d2ac90d9507172d','165e751303b81eb502e30746ecfddab8','qualify','new','node1','perfcal qualify scale --device cpu --label new --processes 2','1.0.0',4193382717,120.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:26:13.558Z','2026-12-29T16:26:13.843Z',0);
CREATE TABLE hardware (
    id         INTEGER PRIMARY KEY,
    backend    TEXT NOT NULL,
    name       TEXT NOT NULL,
    resource   TEXT NOT NULL,
    properties TEXT NOT NULL,
    UNIQUE (backend, name, resource, properties)
) STRICT;
INSERT INTO hardware VALUES(1,'cuda','imported','','{}');
INSERT INTO hardware VALUES(2,'cpu','Intel(R) Xeon(R) Processor, 1 core','host','{"cores":"1","model":"Intel(R) Xeon(R) Processor"}');
CREATE TABLE stack (
    id         INTEGER PRIMARY KEY,
    driver     TEXT NOT NULL,
    properties TEXT NOT NULL,
    files      TEXT NOT NULL,
    UNIQUE (driver, properties, files)
) STRICT;
INSERT INTO stack VALUES(1,'old','{}','{}');
INSERT INTO stack VALUES(2,'','{}','{}');
INSERT INTO stack VALUES(3,'Linux 7.3.0-fc-v793','{"compiler":"cc (Debian 12.2.0-14+deb12u1) 12.2.0","os_kernel":"Linux 7.3.0-fc-v793"}','{"/usr/bin/cc":"73fd18573cccead1"}');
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
) STRICT;
INSERT INTO series VALUES(1,1,1,1,1,'cuda0','imported','{"exceptions":[],"ranges":[{"configuration":{},"from":1.0}]}',0,'','{}','{}','{}','model',1);
INSERT INTO series VALUES(2,2,2,1,2,'cuda0','imported','{"exceptions":[],"ranges":[{"configuration":{"block":"1"},"from":1.0}]}',0,'','{}','{}','{}','model',1);
INSERT INTO series VALUES(3,3,3,2,3,'cpu','simd','{"exceptions":[],"ranges":[{"configuration":{"PASSES":"20"},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{}','model',0);
INSERT INTO series VALUES(4,3,3,2,3,'cpu','wrong','{"exceptions":[],"ranges":[{"configuration":{},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{}','model',1);
INSERT INTO series VALUES(5,4,3,2,3,'cpu','simd','{"exceptions":[],"ranges":[{"configuration":{"PASSES":"1"},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{}','model',1);
INSERT INTO series VALUES(6,5,3,2,3,'cpu','simd','{"exceptions":[],"ranges":[{"configuration":{"PASSES":"1"},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{}','model',0);
INSERT INTO series VALUES(7,5,3,2,3,'cpu','wrong','{"exceptions":[],"ranges":[{"configuration":{},"from":1.0}]}',0,'/codelets/scale/scale.toml','{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','{}','{"alone":"it fails again","unoptimised":"it builds but fails with -O0: wrong_result"}','model',0);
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
INSERT INTO cell VALUES(11,3,'[1024]',0,1,2162276519,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(12,4,'[1027]',0,1,2162276519,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected -0.85015696 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(13,3,'[1032]',2,2,2162276519,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(14,3,'[1024]',5,2,2162276519,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(15,3,'[1032]',5,2,2162276519,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(16,5,'[1029]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(17,5,'[1031]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(18,5,'[1025]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(19,5,'[1027]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(20,5,'[1030]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(21,5,'[1026]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(22,5,'[1024]',0,1,2821751329,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(23,5,'[1032]',2,1,2821751329,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(24,5,'[1032]',5,1,2821751329,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(25,5,'[1024]',5,1,2821751329,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(26,6,'[1029]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(27,6,'[1031]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(28,6,'[1025]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(29,6,'[1027]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(30,6,'[1030]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(31,6,'[1026]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(32,7,'[1027]',0,1,4193382717,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected 1.7459371 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(33,6,'[1024]',0,2,4193382717,17,'ok','full',0.0,NULL,NULL,NULL,0.0,11.850999832153320312,25.1909637451171875,0.0,NULL);
INSERT INTO cell VALUES(34,7,'[1027]',0,1,4193382717,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected 1.7459371 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(35,6,'[1024]',1,3,4193382718,17,'ok','full',0.0,NULL,NULL,NULL,0.0,11.708000183105468749,25.627075195312499999,0.0,NULL);
INSERT INTO cell VALUES(36,6,'[1032]',1,3,4193382718,17,'ok','full',0.0,NULL,NULL,NULL,0.0,8.7559995651245117187,24.916933059692382812,0.0,NULL);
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
INSERT INTO timing VALUES(11,'host','warm','wall',33,1.8736363636363635443,1.470333333333333492,2.0320000000000000284,0,X'51d3ef3fffb0cc3f2a6da53fb470a83f9a909e3f199aa13fb0119f3f723c9a3fb9cea13f3368b53f9ff72240079b2640433c2940f49c2340c830e63f8283ed3f08b5f73f60eeeb3faee6f73fb2d2f13fa628c53fe233bc3f38b5b83f92680740f689b53fe4bf0c404a0c024059e015408ace0040fcd50040e0ff51409afa024081080340',X'000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(13,'host','warm','wall',21,1.922166666666666579,1.9027619047619048764,1.9369047619047616848,0,X'7f6a144008710140939aff3f2b8726408479c23fa42ddc3ff7d9e53f14aee73fa887f13f2d6fec3f0775f03ff4b6ec3f71feef3f231eeb3fa01aef3f9c81ef3f4258f73f4311ef3f02adf23f1620f73f370bfd3f42dee93f2868f43fae08f73f387dfc3f082ef83fdf4ffd3f907bfd3fc7c9fb3fc23c79405d8bfb3fd38cfc3faa73ee3f4673f23fb44af23f6576f23fdbbeeb3f796bf23f1438f13f70c7f33f56cff23f13f9f63f6f90f73f79aafc3f5d8bfb3f26bb1940fbf0f93fb6b8fa3f662ffa3fc08bf73fd122fb3fc68ef83ff79ef23f71faf83fac5ffb3f4483fe3f7593f83f37d0f93fb9d3f53fd629f33f383ef23fcaa9f33f1c9df53f434cf23f517dfb3f8849fe3f14b226408beaeb3fb16ef13f0eeee73fe517eb3f939aef3f5970f03fb48df33fdb77f33ff98aef3f07fbf23fb2e0f03fdde12440a33df83fd819e73f53effa3fd897fb3f2db6f43f96bdf83f0c06f23f4634f83f79e53f4056d3f93fcefff13f4d6ef53fd53df63fbcfaf53fc7c5f43fba51fa3f7fecf73fa374f43f861ef73fc51cf93fbdf2f73f6218f63f7b96f93f5741f23f4031f73f',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(14,'host','warm','wall',25,1.8981200000000000294,1.8680799999999999627,1.9286799999999997279,0,X'09334d40c746f03f1500f33f548cf33ffcdef63f732ef53f66f7f43f0ef3f53fe882ea3f7094ac3f07b6aa3fb953aa3f92aed93f87c405409e5e414044a80a406f0d044041f103408c2d1440f54ad93f3563e13f27c2e63f96cff23f4d15ec3ff775f03f3f1def3fa6d5f03f317cf43facadf83f5e110440029f0740371a004050e40140ab210140f393ea3f77a1f93f24970f40809ff13fb4e5fc3f4c6cfe3fdee54a408e58fb3f66dafe3fcec2fe3f08e6e83fcb4ae33f2063fe3f3b010540ee2505400bd204405beb0340fe2beb3fd578f93fa26214409b3dd03f43e7c53f3b8de43fd460ea3f88d7e53f91edec3f4f75e83ff640eb3f1cebf23fb476eb3f9c16ec3f240be83f01fbe83f302ae93f1bbbe43fa297f13f8672e23ff08ae03f05c51f400e15e33f7d3fd53fa514e43fca4fda3f70ced83f4fe9d03fca32f43f6d73f33f9e5ed93f19e7ef3fdc80df3f07ced93f8143f83f02b7ee3f83ddf03f3c88dd3ffb3fc73f4373dd3fd26f1f4097e2fa3faf5ff03f3a06f43f3d2cf43f029f0740acadf83f088ff63f5f0c05404278e43f9e29e43feab2a83f5452c73fc2faff3f0855fa3fd044e83fef72094045f00f400b4615403eedc03f1ac0cb3fb133c53f9678984091b82f408fa53740e4313b40f67a274005c0e83f3125f23f12f7e83fba31fd3fb21100403fc6fc3f93522840425bfe3f4dd60040da8f0440',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(15,'host','warm','wall',42,1.1517261904761904034,1.1459523809523810555,1.15790476190476177,0,X'66ad963fba4d933f5784933f9ad8933f23d7923f3936943fe9ac933f5d48923f9733973f91ae923fadd1923f13409f3fa4ee993fa3789b3fc183913f3053933f2b87b63f7b96913fa2c7913f6ac4923f578407409a959a3fca66923f6899933f6ddf953fd298913f1886913fa098933f13c2923f5fb2933fd62d923f741d923f',X'0000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(22,'host','warm','wall',277,0.097178700361010839081,0.095718411552346560622,0.098472924187725657807,0,X'c2dfc83d3431413e2cacc93d8a9dc43d3239c83d0d7bbd3d155fc43d84edc33d8af5c63db715c73d0fd2c53dde1faa3d9aeacd3d6b50c33daf4acb3d4dcec13d2cfc053e99b6c73d6323ce3d5898c33dc726c33d83ffc13d0408c43d6584cd3d5af9c23d7422cc3de458c93d186fce3dcd2ec63d4e5aca3d1e93c63d9d28cb3d1244c93d4f87c33d7e3dc33dce86073e',X'000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(23,'host','warm','wall',278,0.1023273381294964035,0.10063669064748199943,0.10314388489208632659,0,X'09f4d33d17c2d53dd5edce3d3bcfd13d4bffcf3dd262d33d1a3dd33d9d79fe3dc0f7cf3d9c1ace3d2944d23db574d13d123ccd3d6599cb3d7bb8c93d6fccd33d49add13d1dbfcb3de758d23d7492d43d77cdd93d698bb63da1d0d03d4f73d23db90fcb3d1365cc3de8a6003e83b0cc3d',X'00000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(24,'host','warm','wall',278,0.10275000000000000799,0.10125899280575538508,0.10436330935251796059,0,X'de25ca3d374bd13d8bc8cb3d85cbd53de6aaef3ded25ce3d579bcf3de060cf3d6ebcd53d8287cd3d8a88d33dcda5d53d85ebd13d7230d83d4519d33d2814d83d9170d83daaf1d23df8a1d13d5c31d63df8c1cd3de983d93dbde9f83db230c93d0c7dc73d579bcf3d042ed33dd3b2c93d',X'00000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(25,'host','warm','wall',277,0.097281588447653444262,0.096512635379061351148,0.098447653429602877128,0,X'7e44d03d833bcf3d3cf2c53d923bc73d7509c13d4a0bc93d5c0ac73d6e8d073e6d2cc73d09cac23d1da5c43d5654f13e6fc2c63dd5efca3d0233cd3d3e30c33d1279c93d6ba8c53dd9c3c73dec9ec93d7aeec13deb08ca3d686ac83dc4fac33d',X'000000000000000000000002000000000000000000000000');
INSERT INTO timing VALUES(33,'host','warm','wall',200,0.10496500000000001662,0.097255000000000021986,0.11253500000000001002,0,X'a245d63db4e5dc3d26aad73de700e13d13d5db3dffcfe13de23bd13d6423d03d1023043e7172ff3dbf82043e4a07eb3defacbd3deb90bb3d08c9c23d9565c83d19cac93dc078e63db988ef3d6900af3d1618f23dc3bb2c3e3fc6bc3da12dc73d789cc23d8d0bc73d',X'0000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(35,'host','warm','wall',312,0.099177884615384626076,0.096198717948717940573,0.10088461538461539201,0,X'b02dae3d4034b73d989cce3d70b3b53d9884c93d321ec33dd503c53d9d64cc3d713dca3d382b1b3eea99c73d78eacd3daf8c5b3e92d4203ee475d13d83efcd3d4ea7ca3d3e94cb3d',X'000000000000000000000000000000000000');
INSERT INTO timing VALUES(36,'host','warm','wall',276,0.10045652173913044435,0.098717391304347812397,0.10321014492753621816,0,X'2d37cd3d4498d63d5ee1c73db2e1cc3d2d98c93d5c68c43d4eb0cc3dc9c7c53d26bccd3d582cca3ded07c53d9352c23d8774ca3d237dc83d202b033e65c0ce3d6123d83d19bdad3e8fdfd43d2dc2d23d8071d03d8f131d3e6586d03dd75fd33d974adf3d',X'00000000000000000000000000000000000000000000000000');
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
INSERT INTO search VALUES(1,2,2,1,2,'cuda0','imported',0,'{}','warm');
INSERT INTO search VALUES(2,4,3,2,3,'cpu','simd',0,'{"/codelets/scale/scale.c":"cbec7eb7cc43cd0c","/codelets/scale/scale.toml":"10d5c4858491cd71"}','warm');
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
INSERT INTO trial VALUES(3,2,'[1024]','{"PASSES":"20"}','scouting','ok',1.9741666666666666252,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(4,2,'[1024]','{"PASSES":"20"}','scouting','ok',2.0439285714285713169,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(5,2,'[1032]','{"PASSES":"20"}','scouting','ok',1.8618846153846151381,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(6,2,'[1032]','{"PASSES":"20"}','search','ok',1.9187500000000001776,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(7,2,'[1032]','{"PASSES":"1"}','search','ok',0.096470802919708040223,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(8,2,'[1024]','{"PASSES":"20"}','search','ok',1.8677857142857141603,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(9,2,'[1024]','{"PASSES":"1"}','search','ok',0.051976964769647693298,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(10,2,'[1024]','{"PASSES":"1"}','check','ok',NULL,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(11,2,'[1024]','{"PASSES":"20"}','check','ok',NULL,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(12,2,'[1024]','{"PASSES":"1"}','finals','ok',0.056306167400881047824,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(13,2,'[1024]','{"PASSES":"20"}','finals','ok',1.0886136363636362833,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(14,2,'[1032]','{"PASSES":"20"}','finals','ok',1.0902613636363636118,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(15,2,'[1032]','{"PASSES":"1"}','finals','ok',0.053872246696035241964,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(16,2,'[1024]','{"PASSES":"1"}','finals','ok',0.056167058823529417144,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(17,2,'[1024]','{"PASSES":"20"}','finals','ok',1.0832111111111109025,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(18,2,'[1032]','{"PASSES":"1"}','finals','ok',0.053104513064133010424,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(19,2,'[1032]','{"PASSES":"20"}','finals','ok',1.099795454545454687,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(20,2,'[1024]','{"PASSES":"1"}','finals','ok',0.054585653104925052625,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(21,2,'[1024]','{"PASSES":"20"}','finals','ok',1.0893409090909089709,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(22,2,'[1032]','{"PASSES":"1"}','finals','ok',0.055010845986984822919,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(23,2,'[1032]','{"PASSES":"20"}','finals','ok',1.0907261904761904602,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(24,2,'[1024]','{"PASSES":"20"}','finals','ok',1.0426904761904762786,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(25,2,'[1024]','{"PASSES":"1"}','finals','ok',0.051632231404958678355,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(26,2,'[1032]','{"PASSES":"20"}','finals','ok',1.9279545454545452543,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(27,2,'[1032]','{"PASSES":"1"}','finals','ok',0.09762689393939393001,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(28,2,'[1024]','{"PASSES":"20"}','finals','ok',1.7851724137931035407,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(29,2,'[1024]','{"PASSES":"1"}','finals','ok',0.096960122699386516731,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(30,2,'[1032]','{"PASSES":"20"}','finals','ok',1.8519107142857142989,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(31,2,'[1032]','{"PASSES":"1"}','finals','ok',0.094600346020761227894,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(32,2,'[1024]','{"PASSES":"1"}','finals','ok',0.088769516728624556223,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(33,2,'[1024]','{"PASSES":"20"}','finals','ok',2.0155714285714285693,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(34,2,'[1032]','{"PASSES":"1"}','finals','ok',0.089985416666666637186,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(35,2,'[1032]','{"PASSES":"20"}','finals','ok',1.8520576923076923492,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(36,2,'[1024]','{"PASSES":"1"}','finals','ok',0.14679025423728814248,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(37,2,'[1024]','{"PASSES":"20"}','finals','ok',1.8844000000000000749,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(38,2,'[1032]','{"PASSES":"1"}','finals','ok',0.093096969696969691931,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(39,2,'[1032]','{"PASSES":"20"}','finals','ok',1.8314230769230768203,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(40,2,'[1024]','{"PASSES":"1"}','finals','ok',0.087013452914798228299,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(41,2,'[1024]','{"PASSES":"20"}','finals','ok',1.8221923076923078888,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(42,2,'[1032]','{"PASSES":"20"}','finals','ok',1.0941136363636361217,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(43,2,'[1032]','{"PASSES":"1"}','finals','ok',0.053870426829268291957,'full',NULL,NULL,NULL);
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
INSERT INTO model VALUES(5,'host','warm',2,'aeaebe039980ec5c',25,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"full"}],"chosen":{"error":null,"family":"history","formula":"the measured times, joined by power laws in n"},"contenders":[{"error":null,"family":"history","formula":"the measured times, joined by power laws in n"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000009040000000000000f03f000000000000f03f000000000000f03f0000000000209040000000000000f03f000000000000f03f000000000000f03f00000000002090400000000000001040000000000000000000000000000000000000000000000000000000000000e03f000000000000000000000000000000000000000000000000000000000000000002000000000000000004000000000000080400000000000002000000000000001ce7662213e4b83f3201eca3be52f03faa5d3566f93fba3f3201eca3be52f03f0000000000000000000000000000f83f02000000000000000000000000009040000000000020904002000000000000000020c73d0000d23d02000000000000000000bf3f0000bf3f37306461363664383966613933363832');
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
PRAGMA application_id = 1346584908; PRAGMA user_version = 1;
