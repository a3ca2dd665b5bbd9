-- A dump of a database that perfcal made in format 3. Once that is released, this file never changes.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE home (uuid TEXT NOT NULL) STRICT;
INSERT INTO home VALUES('2f25ba1e4a0008b0afd9eaf07c3619ed');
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
INSERT INTO run VALUES(1,'598adcd797c481f8c8591df2198c0ec9','2f25ba1e4a0008b0afd9eaf07c3619ed','import','old','node1','perfcal import b.csv --label old','1.0.0',0,0.0,0.0,0.0,'{"caches":{},"cores":0,"numa_nodes":[],"packages":0,"threads":0}','{}','[]','complete','2026-12-29T16:53:39.378Z','2026-12-29T16:53:39.379Z',0);
INSERT INTO run VALUES(2,'388ca6da65d0f97df8531e527cde1373','2f25ba1e4a0008b0afd9eaf07c3619ed','import','','node1','perfcal import c.json','1.0.0',0,0.0,0.0,0.0,'{"caches":{},"cores":0,"numa_nodes":[],"packages":0,"threads":0}','{}','[]','complete','2026-12-29T16:53:39.394Z','2026-12-29T16:53:39.396Z',0);
INSERT INTO run VALUES(3,'60ba6dc4926066f9fafc99502d19bf4f','2f25ba1e4a0008b0afd9eaf07c3619ed','calibrate','','node1','perfcal calibrate scale --device cpu','1.0.0',3175983573,60.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:53:39.427Z','2026-12-29T16:53:39.724Z',0);
INSERT INTO run VALUES(4,'3aab58cd25a8f4572e47e70e9a67548a','2f25ba1e4a0008b0afd9eaf07c3619ed','tune','','node1','perfcal tune scale --device cpu --budget 5s','1.0.0',2488210294,5.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:53:39.766Z','2026-12-29T16:53:40.366Z',0);
INSERT INTO run VALUES(5,'cc2048e4d0ac9425862e4a3c74f5fb0e','2f25ba1e4a0008b0afd9eaf07c3619ed','qualify','new','node1','perfcal qualify scale --device cpu --label new --processes 2','1.0.0',1827002524,120.0,10.0,0.020000000000000000416,'{"caches":{"L1":"2 x 48 KiB","L2":"2 x 2 MiB","L3":"1 x 105 MiB"},"cores":2,"numa_nodes":[0],"packages":1,"threads":2}','{"LD_PRELOAD":"","display_driver":"","governor":"","microcode":"0x1","os_kernel":"Linux 7.3.0-fc-v793","processor":"Intel(R) Xeon(R) Processor"}','[]','complete','2026-12-29T16:53:40.398Z','2026-12-29T16:53:40.804Z',0);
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
INSERT INTO cell VALUES(11,3,'[1024]',0,1,3175983573,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(12,4,'[1027]',0,1,3175983573,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected -0.2549825 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(13,3,'[1032]',2,2,3175983573,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(14,3,'[1024]',5,2,3175983573,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(15,3,'[1032]',5,2,3175983573,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(16,5,'[1029]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(17,5,'[1031]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(18,5,'[1025]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(19,5,'[1027]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(20,5,'[1030]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(21,5,'[1026]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(22,5,'[1024]',0,1,2488210294,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(23,5,'[1032]',2,1,2488210294,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(24,5,'[1032]',5,1,2488210294,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(25,5,'[1024]',5,1,2488210294,2,'ok','full',0.0,NULL,NULL,NULL,0.0,0.0,0.0,0.0,NULL);
INSERT INTO cell VALUES(26,6,'[1029]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(27,6,'[1031]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(28,6,'[1025]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(29,6,'[1027]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(30,6,'[1030]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(31,6,'[1026]',0,0,0,0,'skipped',NULL,NULL,NULL,'it requires n % 4 == 0',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(32,7,'[1027]',0,1,1827002524,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected 0.08419072 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(33,6,'[1024]',0,2,1827002524,17,'ok','full',0.0,NULL,NULL,NULL,0.0,8.0369997024536132812,19.568517684936523437,0.0,NULL);
INSERT INTO cell VALUES(34,7,'[1027]',0,1,1827002524,1,'wrong_result',NULL,NULL,'verify','y[1026] is unwritten, expected 0.08419072 (1 of 1027 elements wrong)','',NULL,NULL,NULL,NULL,NULL);
INSERT INTO cell VALUES(35,6,'[1024]',1,3,1827002525,17,'ok','full',0.0,NULL,NULL,NULL,0.0,11.149000167846679687,27.009252548217773438,0.0,NULL);
INSERT INTO cell VALUES(36,6,'[1024]',1,3,1827002525,17,'ok','full',0.0,NULL,NULL,NULL,0.0,7.7034997940063476562,15.136211395263671874,0.0,NULL);
INSERT INTO cell VALUES(37,6,'[1032]',1,3,1827002525,17,'ok','full',0.0,NULL,NULL,NULL,0.0,10.105999946594238281,18.415407180786132812,0.0,NULL);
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
INSERT INTO timing VALUES(11,'host','warm','wall',28,1.7181607142857144854,1.7112142857142855767,1.7291428571428570926,0,X'8a78dc3ffaf8db3f8a35db3f7f27df3fff4eda3fbf19dc3f1209db3f504ade3f9a56dc3f67e0db3fa4eada3f26b7da3f606bdb3f9600f63f77bedb3f8e54dd3f',X'00000000000000000000000000000000');
INSERT INTO timing VALUES(13,'host','warm','wall',31,1.0816451612903228429,1.063935483870967591,1.163225806451612776,0,X'c064d93f587bf73f9b06e43f23076440370dd83ff886d73fa8b0ea3f6f2f0640e84b09402930ed3f2e61db3fd454e43f8485f93f9a99f93fcbd4d93fc237dc3fc4c1e93f42d5dc3fdea0cf3f4a2213409c23b73f555fcf3f10e3e13f57bdda3feef8d83f4b5ce93fa610ec3f3fcfe53f82cfd93f4947e33f98eacb3ff30ce43f8087ef3ff48fcf3f9a41e53f0573094093b9dd3f9dd2d43f70ded33f4cdfd43fa509da3faabede3f5865d63fe994d63fe17af43f2614f53f7a82f33f78415b4055bef53f26fef33fb55a8d409a8a8a3fe9b1893f4fcf8a3f8fbb933fbf908b3f1c69933fdf488b3f95e4943f7e04943faa3a883f0a2f883f1b2f8d3fd3ac883fb951893fb32f8a3f7824883fd3c2893fe281863fc064893f3010893ff886873f92f48e3fafd98b3f89e2893f326e843ffe92853f49bc8a3f185c8a3f8459873f57a0873f2383853faa33863fa418893f4251863fe437863f4889863ff961873f6abc843fe7b2843f4da4833fef8a833fcc50833f7f0b863faa07843fa128833ff778b33f7294833f1c69833fca9a833f1d5a843ff94b863fc39d843f5201843f5be0843f2474863f82b2863f6ad2853ffcdc853f4e7f833f7f21873f71e5853facd3843f343a853f682b853f005f863f4bee833fc810863fd7ec853f63ce843f0655833f4cf5853f4873853f89af853fab0e863f2fdd843fbe2a833f1100853f',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(14,'host','warm','wall',24,1.7356250000000001953,1.5987083333333331758,1.8251250000000001083,0,X'b1e40240e7420240d7a30340039d1040935f0340fd620440b4c802403d0aef3fdf96933f8195a33fe926a53f9a99ad3f6a03a73f9a52af3ffed4c43fa01ac53f19bdb33f6891a33fb86544402a15ed3f3f7cd83fc3aea23f6c2e9c3f64829f3fec51b43f0dbbb43f1620a73fb9d7a83f5e01b03fd34da83f935fb63fa938b13f1f85e93fa8c6d93f99e0034001b903403c9802407777034012ca0140add50240cba10540ba490140671f0340ad8e01406fcb024045fd02403ec30240a0d30140aaf10140d1220240958a0140073a014080dc024096430240b29d0240a529024070840240f628de3ffbf00240a70d0240068104407368cb3f1ca1ec3ffed4b23fdbf9c23fbb02ea3f3a6de63f14aefb3f9ea8d93fe926a93f4953a03f57c79e3f935fa63f1f3eaf3fe926a73fa69ba83f073ac13f4da9b03f4728ad3fec51ae3f5e01ac3f559caf3f3a6db03f4cf0b03f8d97a63fa0d3ae3f3f7cfe3fa0d3dc3f85ebdf3fc704e53f4c37e13f5371da3fb29de93fa470e73f43d2e23f050fe63fba49e23fa97fd73fc3f5c63fd406c23ff628b03f9960e640b12bbe3ff80cbf3fc92f094028eaf33fe1c1e43f7f6af03f508de33fcd85f83f4a0cf03f52b81240309603403b2603406fcb0040e3a5c73fd2db274012caca3f34ecd23f59abd53ff80cd33fdcb2ca3f2cf90a404e62c43f7aa2cc3fa754d03f8e50ca3fa5e2ce3f',X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000020000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(15,'host','warm','wall',28,2.1213214285714281359,2.1142142857142856016,2.1388928571428569291,0,X'61d9f33f4767ed3fde5b4a40b542084071fa06402ee9074042972140e4dc094079630a409db807409fe30840d39007403a710740355e0640bcfa054023550740d9ce0740fb2f08402a0d09408c290640346a07409f5d1e40494f0740d02e0840',X'000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(22,'host','warm','wall',469,0.055616204690831547163,0.054735607675906169933,0.056226012793176960435,0,X'c0fc673dd806613d6387643dc72abc3dc95b653d3f4d663de6ea5f3d7232603d8cb86a3d294c5f3d01ec623d893c593d49db573d49ee583d9e92583d0c70c53de1ce703d67e6653dd52c653dbf51603d3bdb633d65d1b03dadcc683dcd6e623d33a2683d860d673dc8ba6a3d5a4e693d9bf15f3d6574613da0175e3d25005f3d13715a3dd1cd633d10aa5f3d',X'0000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(23,'host','warm','wall',274,0.088937956204379567393,0.087602189781021896908,0.093711678832116770965,0,X'1589163e3286c33d81cec23d91d92e3e67b3b33d91d8b53d4968c03d4290b63daeafb83d1a25b63dee9ab43dacd9b33de9ebbf3dfd69b63de507b03d7af5bf3dc768b33d731eaf3dd18ab23d4542033e26839f3d1ab3b73de2f7b23dacbdb03dda1db73d5872b33da2d4b03d',X'000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(24,'host','warm','wall',231,0.091069264069264077576,0.090632034632034619292,0.092329004329004371598,0,X'fd16bd3dc9ebb73d2701ba3d7a60ba3d91a4ba3d0842b83d578ebb3daf2dbd3d68f0bc3d7a2abb3db7e7b83dd130ba3d89f3b93d4a9db93df357c03d45550a3e',X'00000000000000000000000000000000');
INSERT INTO timing VALUES(25,'host','warm','wall',486,0.053446502057613164138,0.052430041152263372195,0.054462962962962969959,0,X'943b653d19bc5e3e8d37573dff485d3dc9b8ad3d2f14533d532d523d870d4d3d595a603db9895d3d6e3f563db8ea5a3d2b37623de5715a3d48525b3daa58583dcdd85c3d0e745a3db224523de2c0563d8e145f3da66a9e3dcf45533d',X'0000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(33,'host','warm','wall',281,0.034492882562277608904,0.033156583629893252029,0.035355871886120993075,0,X'3843b53ebcc7073d5082083de310073d8eb6083d73d1063dc4f6063d6fd7053d295c0f3d8fd5223d33cf073d143f0d3d43aa233d98c9243d89d2253d808f1b3db450233dbd510d3d39ba0d3d0a420f3d52d1103dc110113d4c88073d53150a3d593b0d3dc431043d515f023d622f0f3d',X'00000000000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(35,'host','warm','wall',211,0.11166824644549759593,0.11058293838862560953,0.11459241706161137075,0,X'0bf4af3d5c26f03d52b2e43d7c24e73dd393ee3dca1fe33d7ba3e33d5518e33dc5a7ed3def19f03d7a6ce83de208eb3d6468db3d4911dd3d3220dd3d2ae6e93d03913c3e3f83e23d5722e23d4f79e23d783de53d6eafea3dc71ddc3d',X'0000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(36,'host','warm','wall',481,0.053648648648648648851,0.052814968814968811516,0.054343035343035341055,0,X'f894593d17e4563d4f1e5a3d3fad5b3d67c25e3dcfec563d9bf85c3d34b75c3dcd965e3d3f405b3dbce4533d79fb523d22b9533d7ee3523d8254583d2ed1833d9a195f3df1a25f3d53015d3de131613d03c26a3d9fdb5f3d6985573dafbe5b3de2825c3d',X'00000000000000000000000000000000000000000000000000');
INSERT INTO timing VALUES(37,'host','warm','wall',391,0.11134526854219949087,0.079204603580562651932,0.12490281329923270947,0,X'ab3b803dac7d153eea89f23d5cf1003efabcf33deba1fd3dad64013e0ccdff3d593dc03dfd3d0f3e1088d53d88d88c3dfd35f73d88ca1f3eb61f8e3d546b9f3d823ea63d0ddaa63df2fd973d0636a23d',X'0000000000000000000000000000000000000000');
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
INSERT INTO trial VALUES(3,2,'[1024]','{"PASSES":"20"}','scouting','ok',1.9735869565217392107,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(4,2,'[1024]','{"PASSES":"20"}','scouting','ok',1.8625238095238092483,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(5,2,'[1032]','{"PASSES":"20"}','scouting','ok',1.0642608695652173711,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(6,2,'[1032]','{"PASSES":"20"}','search','ok',1.919260000000000188,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(7,2,'[1032]','{"PASSES":"1"}','search','ok',0.092386973180076659151,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(8,2,'[1024]','{"PASSES":"20"}','search','ok',1.7803076923076921467,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(9,2,'[1024]','{"PASSES":"1"}','search','ok',0.083708469055374587486,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(10,2,'[1024]','{"PASSES":"1"}','finals','ok',0.093283636363636374122,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(11,2,'[1024]','{"PASSES":"20"}','finals','ok',1.3597999999999998976,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(12,2,'[1032]','{"PASSES":"20"}','finals','ok',1.767592592592592382,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(13,2,'[1032]','{"PASSES":"1"}','finals','ok',0.077647916666666677576,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(14,2,'[1024]','{"PASSES":"20"}','finals','ok',1.2275000000000000355,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(15,2,'[1024]','{"PASSES":"1"}','finals','ok',0.070754335260115597261,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(16,2,'[1032]','{"PASSES":"20"}','finals','ok',1.0571739130434782971,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(17,2,'[1032]','{"PASSES":"1"}','finals','ok',0.082642857142857129026,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(18,2,'[1024]','{"PASSES":"20"}','finals','ok',1.7854259259259257497,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(19,2,'[1024]','{"PASSES":"1"}','finals','ok',0.077224528301886780079,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(20,2,'[1032]','{"PASSES":"20"}','finals','ok',1.6931785714285714217,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(21,2,'[1032]','{"PASSES":"1"}','finals','ok',0.089042145593869762021,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(22,2,'[1024]','{"PASSES":"1"}','finals','ok',0.096287581699346397323,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(23,2,'[1024]','{"PASSES":"20"}','finals','ok',1.3419210526315790144,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(24,2,'[1032]','{"PASSES":"1"}','finals','ok',0.1043539325842696569,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(25,2,'[1032]','{"PASSES":"20"}','finals','ok',1.0683522727272727337,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(26,2,'[1024]','{"PASSES":"1"}','finals','ok',0.10616791044776117958,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(27,2,'[1024]','{"PASSES":"20"}','finals','ok',1.2112236842105261747,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(28,2,'[1032]','{"PASSES":"1"}','finals','ok',0.065166666666666678287,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(29,2,'[1032]','{"PASSES":"20"}','finals','ok',1.9261749999999999705,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(30,2,'[1024]','{"PASSES":"20"}','finals','ok',1.374397435897436015,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(31,2,'[1024]','{"PASSES":"1"}','finals','ok',0.05140697674418603924,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(32,2,'[1032]','{"PASSES":"20"}','finals','ok',1.0516630434782610059,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(33,2,'[1032]','{"PASSES":"1"}','finals','ok',0.11040254237288137095,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(34,2,'[1024]','{"PASSES":"20"}','finals','ok',1.0440217391304347227,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(35,2,'[1024]','{"PASSES":"1"}','finals','ok',0.05335869565217391669,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(36,2,'[1032]','{"PASSES":"20"}','finals','ok',2.111391304347826292,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(37,2,'[1032]','{"PASSES":"1"}','finals','ok',0.11183375314861460081,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(38,2,'[1024]','{"PASSES":"20"}','finals','ok',1.0452111111111110908,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(39,2,'[1024]','{"PASSES":"1"}','finals','ok',0.10180533333333333101,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(40,2,'[1032]','{"PASSES":"1"}','finals','ok',0.054207644628099162231,'full',NULL,NULL,NULL);
INSERT INTO trial VALUES(41,2,'[1032]','{"PASSES":"20"}','finals','ok',1.0570652173913044347,'full',NULL,NULL,NULL);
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
INSERT INTO model VALUES(1,'host','warm',3,'39872ef256bf0def',3,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"none"}],"chosen":{"error":{"mean":4.440892098500627e-16,"median":4.440892098500627e-16,"p90":4.440892098500627e-16},"family":"power_law","formula":"0.01*n"},"contenders":[{"error":{"mean":4.440892098500627e-16,"median":4.440892098500627e-16,"p90":4.440892098500627e-16},"family":"power_law","formula":"0.01*n"},{"error":{"mean":4.440892098500627e-16,"median":4.440892098500627e-16,"p90":4.440892098500627e-16},"family":"history","formula":"the measured times, joined by power laws in n"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000408f40000000000000f03f000000000000f03f000000000000f03f000000000040af40000000000000f03f000000000000f03f000000000000f03f000000000040af40220000000000f03f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000600000000000000e807d00fa01f03000000000000000000000000002440b4ab625535fef63f0000000000003440b4ab625535fef63f0000000000004440b4ab625535fef63f0000000000000000000000000000f83f02000000000000000000000000408f40000000000040af4002000000000000000000204100002042020000000000000000e8004000e8004037366336353139643532643663663534');
INSERT INTO model VALUES(2,'host','warm',3,'9bfa25660d991953',4,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"none"}],"chosen":{"error":null,"family":"history","formula":"the measured time"},"contenders":[{"error":null,"family":"history","formula":"the measured time"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000005940000000000000f03f000000000000f03f000000000000f03f0000000000005940000000000000f03f000000000000f03f000000000000f03f0000000000005940000000000000f03f000000000000000000000000000000000000000000000000cdccccccccccdc3f0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000001000000000000006401000000000000000000000000407f40a7165ff268caf33f0000000000000000000000000000f83f0100000000000000000000000000594001000000000000000000fa4301000000000000000000bf3f33623831613261326133346464663433');
INSERT INTO model VALUES(5,'host','warm',3,'7d06ad951eb9b1a4',25,'{"breakpoints":[],"checks":[{"from":0.0,"verification":"full"}],"chosen":{"error":null,"family":"history","formula":"the measured times, joined by power laws in n"},"contenders":[{"error":null,"family":"history","formula":"the measured times, joined by power laws in n"}],"doubts":0,"outliers":[]}',X'01000000000000000000000000009040000000000000f03f000000000000f03f000000000000f03f0000000000209040000000000000f03f000000000000f03f000000000000f03f00000000002090400000000000001040000000000000000000000000000000000000000000000000000000000000e03f00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000040000000000000080088808020000000000000094a3b29688ebab3f773490b587bcf03fe2400f027a0ab73f773490b587bcf03f0000000000000000000000000000f83f020000000000000000000000000090400000000000209040020000000000000000605f3d0050b83d02000000000000000018bf3f0018bf3f35346562383663383631636238336534');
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
INSERT INTO build VALUES(1,'{"/lib/x86_64-linux-gnu/libc.so.6":"19d040087381b3e1964098e82b64475f","/lib/x86_64-linux-gnu/libm.so.6":"58f98d06626bfe48","/lib/x86_64-linux-gnu/libmvec.so.1":"8c895bdcd821bc7d","/lib64/ld-linux-x86-64.so.2":"3afd16feb2f07d09","/usr/include/stdc-predef.h":"d2cd23d6cdc4b65d","/usr/lib/gcc/x86_64-linux-gnu/12/crtbeginS.o":"74e44500b7258a9f","/usr/lib/gcc/x86_64-linux-gnu/12/crtendS.o":"afe91831042882af","/usr/lib/gcc/x86_64-linux-gnu/12/crtoffloadbegin.o":"9a1de2c6c6ae713f","/usr/lib/gcc/x86_64-linux-gnu/12/crtoffloadend.o":"fdf37f801ea7c16d","/usr/lib/gcc/x86_64-linux-gnu/12/libgcc.a":"8bb054fd991a98c9","/usr/lib/gcc/x86_64-linux-gnu/12/libgcc_s.so":"31c934fdd357bc45","/usr/lib/gcc/x86_64-linux-gnu/12/libgomp.so":"44e6dbc25e57484c","/usr/lib/x86_64-linux-gnu/crti.o":"a6257b28e7cd28d3","/usr/lib/x86_64-linux-gnu/crtn.o":"42000d83982457dd","/usr/lib/x86_64-linux-gnu/libc.so":"b3e1735bb56f2702","/usr/lib/x86_64-linux-gnu/libc_nonshared.a":"7f16b642cec58c39","/usr/lib/x86_64-linux-gnu/libgcc_s.so.1":"686ea6e7e8829b08","/usr/lib/x86_64-linux-gnu/libm.so":"cf30d93e22077214","/usr/lib/x86_64-linux-gnu/libpthread.a":"9204bba8fa28f5bf"}','','{"CC":"/usr/bin/x86_64-linux-gnu-gcc-12"}');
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
INSERT INTO health VALUES(1,3,'cpu','dgemm',44.499999999999999998,45.299999999999997156,'GFlop/s','ok','','',0,0);
INSERT INTO health VALUES(2,3,'cpu','memory',21.600000000000001421,NULL,'GB/s','unknown','the memory''s speed is not exposed','',0,0);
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
CREATE INDEX health_by_run ON health (run_id);
COMMIT;
PRAGMA application_id = 1346584908; PRAGMA user_version = 3;
