#include "db/database.h"

#include "core/text.h"
#include "db/run_writer.h"
#include "tests/support/records.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

class Store : public Sandbox {
public:
    void store(const SeriesRecord& series, const std::vector<CellRecord>& cells,
               const std::string& label = "") const {
        Database opened = Database::open_for_writing(database());
        RunWriter writer(opened, {.label = label, .host = "node1"});
        for (const auto& cell : cells) writer.add(series, cell);
        writer.finish(RunStatus::complete);
    }

    void expect_refused_and_untouched(const char* message) const {
        const std::string before = read_file(database());
        EXPECT_THAT(error_of([&] { Database::open_for_writing(database()); }), HasSubstr(message));
        EXPECT_THAT(error_of([&] { Database::open_for_reading(database()); }), HasSubstr(message));
        EXPECT_EQ(read_file(database()), before);
        EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 1);
    }

    SeriesRecord record = timed_series("cuda0", "plain", {}).record;
};

TEST_F(Store, GivesBackWhatWasStored) {
    record.device.software = {{"nvrtc", "13.0"}};
    record.tuning = {{{1, {{"BLOCK", "256"}}}, {4096, {{"BLOCK", "64"}}}}, {{{960}, {{"BLOCK", "96"}}}}};
    record.libraries = {{"/lib/libblas.so", "abc"}};
    record.loaded = true;
    const std::string label = "'); DROP TABLE run; --";
    store(record,
          {timed_cell({1024}, 2.5, Clock::device, Cache::cold),
           {{4096}, 1, 1, Skipped{"too big"}},
           {{2048}, 1, 1, Failure{Outcome::crash, Phase::execute, "SIGSEGV", "last words"}}},
          label);

    const auto all = Database::open_for_reading(database()).read_series({"stream"});
    ASSERT_EQ(all.size(), 1);
    const SeriesResults& series = all[0];
    EXPECT_EQ(series.host, "node1");
    EXPECT_EQ(series.record.device, record.device);
    EXPECT_EQ(series.record.tuning, record.tuning);
    EXPECT_EQ(series.record.libraries, record.libraries);
    EXPECT_TRUE(series.record.loaded);
    EXPECT_EQ(series.record.codelet.memory_at({10}), 120);
    ASSERT_EQ(series.times.size(), 1);
    EXPECT_EQ(series.times[0].summary.median_us, 2.5);
    EXPECT_EQ(series.times[0].clock, Clock::device);
    EXPECT_EQ(series.times[0].cache, Cache::cold);
    EXPECT_EQ(series.skipped.at(0).second.reason, "too big");
    EXPECT_EQ(series.failure.value().output, "last words");
    EXPECT_EQ(series.failed_at, Sizes{2048});
    EXPECT_EQ(sql("SELECT label FROM run"), Words{label});
    EXPECT_EQ(sql("SELECT hex(samples_us) FROM timing"), Words{"000020400000204000002040"});
}

TEST_F(Store, RunsAppendAndShareTheirIdentities) {
    store(record, {timed_cell({1024}, 1)});
    store(record, {timed_cell({1024}, 2)});
    EXPECT_EQ(sql("SELECT median_us FROM timing"), (Words{"1.0", "2.0"}));
    EXPECT_EQ(sql("SELECT count(*) FROM hardware, stack, codelet"), Words{"1"});
    EXPECT_EQ(sql("PRAGMA journal_mode"), Words{"delete"});
}

TEST_F(Store, CellsWaitWhileAReaderHoldsTheFile) {
    Database opened = Database::open_for_writing(database());
    RunWriter writer(opened, {});
    Connection reader(database(), Connection::Mode::open);
    reader.script("BEGIN; SELECT * FROM run");
    writer.add(record, {{2048}, 1, 1, Failure{}});
    EXPECT_EQ(reader.run("SELECT count(*) FROM cell"), 0);
    reader.script("COMMIT");
    writer.finish(RunStatus::complete);
    EXPECT_EQ(sql("SELECT outcome FROM cell"), Words{"crash"});
}

TEST_F(Store, ReadingCreatesNothing) {
    EXPECT_TRUE(Database::open_for_reading(database()).read_series().empty());
    EXPECT_FALSE(exists(database()));
}

TEST_F(Store, LeavesTextUntouched) {
    write("perfcal.db", "my notes\n");
    expect_refused_and_untouched("is not a perfcal database");
}

TEST_F(Store, LeavesAnotherProgramsDatabaseUntouched) {
    Connection(database(), Connection::Mode::create)
        .script("PRAGMA journal_mode = WAL; CREATE TABLE run (id)");
    expect_refused_and_untouched("is not a perfcal database");
}

TEST_F(Store, LeavesANewerFormatUntouched) {
    store(record, {timed_cell({1024}, 1)});
    sql("PRAGMA user_version = 999");
    expect_refused_and_untouched("format 999, newer");
}

TEST_F(Store, NamesDamage) {
    store(record, {timed_cell({1024}, 1)});
    sql("UPDATE cell SET sizes = '[1, 2]'");
    EXPECT_THAT(error_of([&] { Database::open_for_reading(database()).read_series(); }),
                AllOf(HasSubstr("perfcal.db"), HasSubstr("damaged")));
}

}  // namespace
}  // namespace perfcal::test
