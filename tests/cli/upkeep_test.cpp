// `perfcal db`, and what a database must survive.

#include <csignal>
#include <random>
#include <thread>

#include "core/stopwatch.h"
#include "core/text.h"
#include "db/schema.h"
#include "tests/support/machine.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

class Upkeep : public ProgramTest {
public:
    /// Through a shell that first runs `setup`.
    Finished after(const std::string& setup, Words arguments) {
        arguments.insert(arguments.begin(), {"-c", setup + R"( && exec "$0" "$@")", program});
        const fs::path own = std::exchange(program, "/bin/sh");
        Finished finished = perfcal(arguments);
        program = own;
        return finished;
    }

    std::string times(int rows, const std::string& name = "times.csv") const {
        std::string text = "codelet,device,n,process,time_us\n";
        for (int i = 0; i < rows; ++i) text += fmt::format("k,cpu,{},{},{}\n", 1 + i % 4, i / 4, 1 + i % 4);
        return write(name, text);
    }

    bool is_sound() const { return perfcal({"db", "check"}).status == 0; }
};

TEST_F(Upkeep, CheckFindsDamageOfEachKind) {
    EXPECT_EQ(perfcal({"db", "check"}).status, 2);
    Machine::with_gpu().store(database());
    EXPECT_TRUE(is_sound());
    const std::string sound = read_file(database());
    for (const char* harm : {"DELETE FROM cell WHERE id = 2", "UPDATE timing SET samples_us = x'00'",
                             "UPDATE series SET tuning = '{'", "DROP TABLE lender"}) {
        write("perfcal.db", sound);
        sql(harm);
        EXPECT_EQ(answer({"db", "check"}, 1).at("problems").empty(), false) << harm;
    }
    write("perfcal.db", sound.substr(0, sound.size() - 8192));
    EXPECT_EQ(perfcal({"db", "check"}).status, 1);
}

TEST_F(Upkeep, ABackupIsWholeAndReplacesNothing) {
    Machine::with_gpu().store(database());
    answer({"db", "backup", "it's a copy.db"});
    // With --db, the suggested commands would differ by that flag.
    environment["PERFCAL_DB"] = folder / "it's a copy.db";
    const json of_copy = answer({"show"});
    environment["PERFCAL_DB"] = database();
    EXPECT_EQ(of_copy, answer({"show"}));
    EXPECT_THAT(perfcal({"db", "backup", "it's a copy.db"}).err, HasSubstr("exists"));
    EXPECT_THAT(perfcal({"db", "backup", "nowhere/copy.db"}).err, HasSubstr("cannot be written"));
}

TEST_F(Upkeep, PruneAsksFirstAndKeepsWhatIsServed) {
    for (const double time_us : {1.0, 2.0, 4.0, 4.01}) {
        Machine machine;
        machine.add("cpu", 0, time_us);
        machine.store(database());
    }
    sql("UPDATE run SET label = 'baseline' WHERE id = 1");
    const json before = answer({"show"});
    EXPECT_EQ(answer({"db", "prune"}), json::parse(R"({"run_ids": [2], "deleted": false})"));
    EXPECT_TRUE(answer({"db", "prune", "--older-than", "1d", "--yes"}).at("run_ids").empty());
    answer({"db", "prune", "--yes"});
    EXPECT_EQ(sql("SELECT id FROM run ORDER BY id"), (Words{"1", "3", "4"}));
    answer({"db", "prune", "--yes", "--labelled"});
    EXPECT_EQ(sql("SELECT id FROM run ORDER BY id"), (Words{"3", "4"}));
    EXPECT_EQ(answer({"show"}), before);
    EXPECT_TRUE(is_sound());
}

TEST_F(Upkeep, ViewsAreForPeopleAndTriggersNeverRun) {
    answer({"import", times(4)});
    sql("CREATE TRIGGER harm AFTER INSERT ON run BEGIN DELETE FROM timing; END");
    answer({"import", times(8)});
    program = "/usr/bin/env";
    EXPECT_EQ(perfcal({"sqlite3", database(),
                       "SELECT codelet, count(*), max(median_us) FROM times; SELECT * FROM failures"})
                  .out,
              "k|12|4.0\n");
}

TEST_F(Upkeep, ADatabaseOfEachFormatOpensWhole) {
    environment["PERFCAL_HOST"] = "node1";
    const auto served = [&](const char* size, int status = 0) {
        return answer({"predict", "scale", size}, status).at("predictions");
    };
    for (int64_t version = 1; version <= format_version; ++version) {
        fs::remove(database());
        Connection(database(), Connection::Mode::create)
            .script(read_file(build_folder() / "lib" / "formats" / fmt::format("{}.sql", version)));
        constexpr const char* record =
            "SELECT sizes || outcome || ifnull(hex(samples_us), '') FROM cell LEFT JOIN timing ON cell_id = "
            "id ORDER BY id";
        const Words cells = sql(record);
        for (const bool has_been_written : {false, true}) {
            if (has_been_written) answer({"fit"});
            EXPECT_TRUE(is_sound()) << version;
            EXPECT_NEAR(answer({"predict", "blur", "n=2000"}).at("predictions").at(0).at("time_us"), 20, 0.1);
            EXPECT_EQ(answer({"runs"}).at("runs").size(), 5);
            EXPECT_EQ(served("n=1028").at(0).at("config").at("PASSES"), 1);
            EXPECT_THAT(served("n=1029", 3), testing::IsEmpty()) << "the variant that allows it is wrong";
            EXPECT_THAT(served("n=4096", 3), testing::IsEmpty()) << "its tuning was not verified so far";
        }
        EXPECT_EQ(sql(record), cells);
        EXPECT_EQ(sql("PRAGMA user_version"), Words{std::to_string(format_version)});
    }
}

TEST_F(Upkeep, MigrationsRunInOrderAndAllOrNone) {
    Connection connection(database(), Connection::Mode::create);
    connection.script(
        "CREATE TABLE t (a, z); INSERT INTO t VALUES (1, 0); CREATE VIEW v AS SELECT a FROM t;"
        "CREATE VIEW w AS SELECT * FROM v; PRAGMA user_version = 2");
    std::array steps{"DROP TABLE t", "ALTER TABLE t ADD b DEFAULT 5", "UPDATE t SET a = a + c"};
    EXPECT_THAT(error_of([&] { migrate(connection, steps); }), HasSubstr("no such column"));
    steps[2] = "UPDATE t SET a = a + b; ALTER TABLE t DROP z";
    Connection copy = connection.temporary_copy();
    migrate(copy, steps);
    EXPECT_EQ(std::pair(copy.run("SELECT a FROM t"), copy.run("PRAGMA user_version")), std::pair(6L, 4L));
    EXPECT_EQ(connection.run("PRAGMA user_version"), 2);
}

TEST_F(Upkeep, AFileSizeLimitIsExplainedAndLosesNothing) {
    answer({"import", times(4)});
    answer({"import", times(20'000, "large.csv"), "--db", "large.db"});
    for (const Words& command : {Words{"import", "large.csv"}, Words{"merge", "large.db"},
                                 Words{"db", "backup", "copy.db", "--db", "large.db"}}) {
        const Finished finished = after("ulimit -f 600", command);
        EXPECT_EQ(finished.status, 2);
        EXPECT_THAT(finished.err, HasSubstr("free space"));
    }
    EXPECT_TRUE(is_sound());
    EXPECT_EQ(sql("SELECT count(*) FROM cell"), Words{"4"});
    EXPECT_FALSE(exists(folder / "copy.db"));
}

TEST_F(Upkeep, SixteenWritersAndSixteenReadersAllSucceed) {
    times(400);
    std::vector<pid_t> processes;
    for (int i = 0; i < 16; ++i) {
        processes.push_back(start({"import", "times.csv", "--label", std::to_string(i)}));
        processes.push_back(start({i % 2 == 0 ? "runs" : "show"}));
    }
    for (const pid_t process : processes) {
        const Finished finished = finish(process);
        EXPECT_EQ(finished.status, 0) << finished.err;
    }
    EXPECT_EQ(sql("SELECT count(*) FROM timing"), Words{"6400"});
}

using SlowUpkeep = Upkeep;

TEST_F(SlowUpkeep, TwoHundredKillsLoseNothingThatWasCommitted) {
    constexpr int rows = 4000;
    times(rows);
    write_scale("cpu", {{"v", sound_loop}});
    const auto command = [&](int round) -> Words {
        const std::string label = std::to_string(round);
        if (round % 3 == 0)
            return {"calibrate", "scale.toml", "--device", "cpu", "--force", "--budget", "1.5s"};
        if (round % 3 == 1) return {"import", "times.csv", "--label", label};
        fs::remove_all(folder / "shards");
        for (const char* part : {"a", "b"})
            answer({"import", "times.csv", "--label", "merged " + label + part, "--db",
                    fmt::format("shards/{}.db", part)});
        return {"merge", "shards"};
    };
    std::mt19937 random(1);
    std::array<double, 3> whole_s{};
    int killed = 0;
    for (int round = 0; killed < 200; ++round) {
        if (round % 30 == 0) fs::remove(database());
        const Words words = command(round);
        const Words finished_runs =
            exists(database()) ? sql("SELECT uuid FROM run WHERE status = 'complete'") : Words{};
        const Stopwatch watch;
        const pid_t process = start(words);
        // The first three of each thirty run to their end, and show how long the others may wait.
        if (round % 30 >= 3) {
            std::this_thread::sleep_for(std::chrono::duration<double>(
                std::uniform_real_distribution(0.0, whole_s.at(round % 3))(random)));
            kill(process, SIGKILL);
        }
        const int status = finish(process).status;
        if (round % 30 < 3) whole_s.at(round % 3) = watch.seconds();
        killed += status == 128 + SIGKILL ? 1 : 0;
        ASSERT_THAT(status, testing::AnyOf(0, 128 + SIGKILL)) << words[0];
        ASSERT_TRUE(is_sound()) << words[0];
        ASSERT_THAT(sql("SELECT uuid FROM run"), testing::IsSupersetOf(finished_runs));
        ASSERT_THAT(sql("SELECT (SELECT count(*) FROM series JOIN cell ON series_id = series.id WHERE run_id "
                        "= run.id) FROM run WHERE kind = 'import'"),
                    testing::Each(std::to_string(rows)));
        ASSERT_EQ(sql("SELECT count(*) % 2 FROM run WHERE label LIKE 'merged%'"), Words{"0"});
        ASSERT_EQ(perfcal({"predict", "scale", "n=5000"}).status, 0);
    }
}

TEST_F(SlowUpkeep, AFullDiskAndAReadOnlyFolderAreExplained) {
    times(4);
    times(40'000, "large.csv");
    fs::create_directory(folder / "disk");
    environment.insert({{"P", program}, {"D", "disk/a.db"}});
    write("steps", R"(mount -t tmpfs -o size=600k none disk || exit 77
        try() { "$P" "$@" --db "$D" >/dev/null; echo $?; }
        try import times.csv; try import large.csv; try db check
        mount -o remount,ro disk
        try import large.csv; try predict k n=2; try db check)");
    program = "/usr/bin/env";
    const Finished finished = perfcal({"unshare", "--map-root-user", "--mount", "sh", "steps"});
    if (finished.out.empty()) GTEST_SKIP() << "needs a mount namespace: " << finished.err;
    EXPECT_EQ(finished.out, "0\n2\n0\n2\n0\n0\n");
    EXPECT_THAT(finished.err, AllOf(HasSubstr("disk is full"), HasSubstr("writable")));
}

}  // namespace
}  // namespace perfcal::test
