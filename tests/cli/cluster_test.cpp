#include <perfcal/perfcal.h>

#include "core/node_list.h"
#include "core/text.h"
#include "db/run_writer.h"
#include "host/chunks.h"
#include "serve/model_store.h"
#include "tests/support/program.h"
#include "tests/support/records.h"

namespace perfcal::test {
namespace {

namespace fs = std::filesystem;

class Cluster : public ProgramTest {
public:
    struct Traits {
        double slowness = 1;
        std::string label;
        std::string driver = "1.0";
        bool has_gpu = true;
        bool fails = false;
        int64_t shared_up_to = 0;  ///< the sizes at which another program uses its GPU
        Properties variables;
        std::string faulty_device = "cuda0";  ///< if it fails
    };

    /// Writes the database of a node whose `stream` takes about n/100 us on `cpu` and n/1000 us on `cuda0`.
    fs::path node(int number, const Traits& traits) const {
        const std::string host = fmt::format("n{:02}", number);
        fs::path path = folder / "nodes" / (host + traits.label + ".db");
        Database opened = Database::open_for_writing(path);
        RunWriter writer(opened, {.label = traits.label, .host = host});
        SeriesRecord cpu = timed_series("cpu", "v", {}).record;
        SeriesRecord gpu = timed_series("cuda0", "v", {}).record;
        gpu.device.driver = traits.driver;
        gpu.device.hardware = {{"model", "G"}, {"uuid", host}};
        if (!traits.variables.empty()) gpu.build = Build{.environment = traits.variables};
        cpu.device.hardware = {{"model", "C"}};
        for (int64_t n = 1000; n <= 8000; n *= 2) {
            const double time_us = static_cast<double>(n) / 1000 *
                                   (1 + 0.002 * static_cast<double>((number * 7 + n / 1000) % 5));
            writer.add(cpu, timed_cell({n}, 10 * time_us));
            CellRecord cell = timed_cell({n}, time_us * traits.slowness);
            for (auto& timing : std::get<Measurement>(cell.result).timings) {
                if (n <= traits.shared_up_to) timing.tags.assign(timing.samples_us.size(), tag_shared);
            }
            if (traits.has_gpu) writer.add(gpu, cell);
        }
        if (traits.fails) {
            writer.add(traits.faulty_device == "cpu" ? cpu : gpu,
                       {{16000}, 1, 1, Failure{Outcome::wrong_result, Phase::verify, "y[0] is 9"}});
        }
        writer.finish(RunStatus::complete);
        fit_run(opened, writer.run_id(), 1);
        return path;
    }

    void healthy_nodes(int count, const Traits& traits) const {
        for (int number = 1; number <= count; ++number) node(number, traits);
    }

    json on_gpu(int status = 0) const {
        return answer({"predict", "stream", "n=3000", "--device", "cuda0"}, status).at("predictions");
    }

    Words calibration{"calibrate", "scale.toml", "--device",    "cpu",
                      "--budget",  "2s",         "--shard-dir", "shards"};
};

TEST_F(Cluster, ANodePublishesOneShardAndLeavesTheDatabaseAlone) {
    write_scale("cpu", {{"v", sound_loop}}, "from = 1000, to = 2000");
    const fs::path shard = answer(calibration).at("database").get<std::string>();
    EXPECT_EQ(std::vector<fs::path>(fs::directory_iterator(folder / "shards"), {}), std::vector{shard});
    EXPECT_FALSE(exists(database()));
    answer({"qualify", "scale.toml", "--device", "cpu", "--processes", "2", "--shard-dir", "shards"});
    EXPECT_EQ(answer({"merge", "shards"}).at("runs_added"), 2);
    EXPECT_EQ(perfcal({"predict", "scale", "n=1500"}).err.find("perfcal fit"), std::string::npos);
    EXPECT_EQ(answer({"predict", "scale", "n=1500"}).at("predictions").at(0).at("borrowed"), false);
    write("file", "");
    EXPECT_THAT(perfcal({"calibrate", "scale.toml", "--shard-dir", "file/x"}).err, HasSubstr("--shard-dir"));
}

TEST_F(Cluster, RanksOnOneNodeMeasureEachDeviceOnce) {
    write_scale("cpu", {{"v", sound_loop}}, "from = 1000, to = 2000");
    environment.insert({{"SLURM_JOB_ID", "7"}, {"SLURM_STEP_ID", "0"}, {"SLURM_STEP_NUM_TASKS", "3"}});
    for (const pid_t rank : {start(calibration), start(calibration), start(calibration)})
        EXPECT_EQ(finish(rank).status, 0);
    environment["SLURM_STEP_ID"] = "1";
    answer(calibration);
    const json merged = answer({"merge", "shards"});
    EXPECT_EQ(merged.at("files_read"), 2);
    EXPECT_EQ(merged.at("runs_added"), 2);

    environment["SLURM_STEP_NUM_TASKS"] = "1";
    for (int again = 0; again < 2; ++again) EXPECT_EQ(answer(calibration).at("results").size(), 1);
}

TEST_F(Cluster, NeitherOrderNorRepetitionChangesAMerge) {
    const Words files{node(1, {.label = "old"}), node(2, {}), node(1, {.slowness = 2, .label = "new"})};
    environment["PERFCAL_HOST"] = "n01";
    std::set<std::string> outcomes;
    for (const std::string order : {"012", "210", "1202"}) {
        environment["PERFCAL_DB"] = folder / (order + ".db");
        int added = 0;
        for (const char place : order)
            added += answer({"merge", files.at(place - '0')}).at("runs_added").get<int>();
        EXPECT_EQ(added, 3);
        EXPECT_NEAR(on_gpu().at(0).at("time_us"), 6, 0.2);
        outcomes.insert(perfcal({"show", "--json"}).out + perfcal({"export", "csv"}).out +
                        perfcal({"fleet", "--json"}).out);
    }
    EXPECT_EQ(outcomes.size(), 1);
}

TEST_F(Cluster, ARunThatWasStillGoingIsReplacedByItsEnd) {
    const fs::path whole = node(1, {});
    fs::copy(whole, folder / "early.db");
    Connection(folder / "early.db", Connection::Mode::open)
        .script(
            "UPDATE run SET status = 'running'; DELETE FROM model; DELETE FROM timing WHERE cell_id > 4;"
            "DELETE FROM cell WHERE id > 4");
    for (const auto& file : {folder / "early.db", whole, folder / "early.db"}) answer({"merge", file});
    EXPECT_EQ(sql("SELECT count(*) FROM cell"), Words{"8"});
    EXPECT_EQ(answer({"db", "check"}).at("sound"), true);
}

TEST_F(Cluster, BadShardsAreNamedAndTheRestAreMerged) {
    const std::string plain = read_file(node(1, {}));
    const std::string packed = gzipped(read_file(node(2, {})));
    Connection(node(3, {}), Connection::Mode::open).script("PRAGMA user_version = 99");
    Connection(node(4, {}), Connection::Mode::open).script("UPDATE cell SET sizes = 'x' WHERE id = 3");
    Connection(node(5, {}), Connection::Mode::open)
        .script("DROP TABLE timing; CREATE VIEW timing AS SELECT 1");
    write("nodes/cut.db", plain.substr(0, plain.size() / 2));
    write("nodes/cut.db.gz", packed.substr(0, packed.size() - 3));
    write("nodes/flipped.db.gz", packed.substr(0, 900) + "junk" + packed.substr(904));
    write("nodes/empty.db.gz", "");
    write("nodes/n09.db.gz.77.part", "x");
    write("nodes/slurm-7.out", "a log");
    const json merged = answer({"merge", "nodes"}, 3);
    EXPECT_EQ(merged.at("runs_added"), 2);
    EXPECT_EQ(merged.at("skipped").size(), 7);
    EXPECT_THAT(row(merged.at("skipped"), "file", "nodes/n03.db").at("reason"), HasSubstr("newer"));
    EXPECT_EQ(perfcal({"merge", "nowhere"}).status, 2);
}

TEST_F(Cluster, AnExpectedNameMayLackItsDomainButNotHaveAnother) {
    healthy_nodes(2, {});
    answer({"merge", "nodes"});
    sql("UPDATE run SET host = 'n01.rack1.site' WHERE host = 'n01'");
    EXPECT_EQ(answer({"fleet", "--expect", "N01,n01.rack[1-2],n02.site"}, 1).at("named"), Words{"n01.rack2"});
    EXPECT_THAT(answer({"fleet", "--expect", ""}, 2).at("error"), HasSubstr("names no node"));
    EXPECT_THAT(answer({"fleet", "--expect", "./nodes.txt"}, 2).at("error"), HasSubstr("is not a file"));
}

TEST_F(Cluster, FleetNamesWhatFailsIsMissingOrIsSlow) {
    healthy_nodes(6, {});
    answer({"merge", "nodes"});
    EXPECT_TRUE(answer({"fleet"}).at("findings").empty());
    node(7, {.slowness = 1.15});
    node(8, {.fails = true});
    node(9, {.has_gpu = false});
    node(10, {.slowness = 3, .driver = "2.0"});
    answer({"merge", "nodes"});
    const json fleet = answer({"fleet", "--expect", "n[01-11]"}, 1);
    EXPECT_EQ(fleet.at("named"), (Words{"n07", "n08", "n09", "n11"}));
    EXPECT_EQ(fleet.at("groups").at(1).at("nodes"), Words{"n10"});
    const json slow = row(fleet.at("findings"), "node", "n07");
    EXPECT_NEAR(slow.at("effect"), 0.15, 0.02);
    EXPECT_EQ(slow.at("cells").at(0).at("sizes").at("n"), 8000);
    EXPECT_EQ(row(fleet.at("findings"), "node", "n08").at("kind"), "wrong_result");
    EXPECT_EQ(row(fleet.at("findings"), "node", "n09").at("device"), "cuda0");

    EXPECT_THAT(
        report({}, "fail"),
        AllOf(
            HasSubstr("3 of 10 nodes: n[07-09]"), HasSubstr("y[0] is 9"),
            testing::ContainsRegex(
                "heat[45][^>]*><title>n07\n.the whole device.\n[+]1[45][.][0-9]% against its group\nslower"),
            testing::ContainsRegex("heat2[^>]*><title>n01\nstream/v")));
}

TEST_F(Cluster, FleetSaysWhatElseMayExplainASlowNode) {
    healthy_nodes(6, {.variables = {{"FLAGS", "-O2"}}});
    node(7, {.slowness = 2, .shared_up_to = 1000, .variables = {{"FLAGS", "-O2"}}});
    node(8, {.slowness = 2, .variables = {{"FLAGS", "-O0"}}});
    answer({"merge", "nodes"});
    const json findings = answer({"fleet"}, 1).at("findings");
    EXPECT_EQ(row(findings, "node", "n07").at("doubts"), Words{"shared"});
    EXPECT_TRUE(row(findings, "node", "n07").at("environment").empty());
    EXPECT_TRUE(row(findings, "node", "n08").at("doubts").empty());
    EXPECT_THAT(perfcal({"fleet"}).out, AllOf(HasSubstr("disturbed: another program was using the device"),
                                              HasSubstr("FLAGS is '-O0' here, and '-O2' in its group")));
}

TEST_F(Cluster, ANodeWhoseTimesAreLeftOutIsNotCalledSound) {
    healthy_nodes(6, {.label = "old"});
    for (const int64_t last_shared : {1000, 2000, 8000}) {
        const std::string label = fmt::format("upto{}", last_shared);
        healthy_nodes(5, {.label = label});
        node(6, {.label = label, .shared_up_to = last_shared});
    }
    answer({"merge", "nodes"});
    EXPECT_TRUE(answer({"fleet", "upto1000"}).at("disturbed").empty());
    EXPECT_EQ(answer({"compare", "old", "upto1000"}).at("verdict"), "pass");
    for (const std::string label : {"upto2000", "upto8000"}) {
        const json fleet = answer({"fleet", label}, 3);
        EXPECT_TRUE(fleet.at("named").empty());
        EXPECT_EQ(fleet.at("disturbed"),
                  json::parse(R"([{"node": "n06", "device": "cuda0", "doubts": ["shared"]}])"));
        EXPECT_THAT(answer({"compare", "old", label}, 3).at("shortfalls").at(0), HasSubstr("n06"));
    }
    EXPECT_EQ(answer({"compare", "old", "upto8000", "--device", "cpu"}).at("verdict"), "pass");
    EXPECT_THAT(report({"upto8000"}, "warning"), HasSubstr("the speed of n06 is unknown"));
}

TEST_F(Cluster, ANodeWithoutAModelBorrowsASoundOne) {
    healthy_nodes(4, {});
    node(5, {.fails = true});
    node(6, {.slowness = 2});
    answer({"merge", "nodes"});
    EXPECT_EQ(on_gpu().at(0).at("borrowed"), true);
    EXPECT_NEAR(on_gpu().at(0).at("time_us"), 3, 0.1);

    perfcal_models* models = nullptr;
    const perfcal_model* model = nullptr;
    const char* lender = "";
    ASSERT_EQ(perfcal_open(database().c_str(), &models), PERFCAL_OK);
    EXPECT_EQ(perfcal_find(models, "stream", "cuda0", &model), PERFCAL_OK);
    EXPECT_EQ(perfcal_borrowed_from(model, &lender), PERFCAL_OK);
    EXPECT_THAT(lender, testing::MatchesRegex("n0[1-4]"));
    perfcal_close(models);

    environment["PERFCAL_HOST"] = "n06";
    EXPECT_EQ(on_gpu().at(0).at("borrowed"), false);
    EXPECT_NEAR(on_gpu().at(0).at("time_us"), 6, 0.2);
    environment["PERFCAL_HOST"] = "n05";
    EXPECT_TRUE(on_gpu(3).empty()) << "its own results were wrong";
}

TEST_F(Cluster, FleetsAreComparedByGroup) {
    healthy_nodes(8, {.label = "old"});
    healthy_nodes(8, {.label = "same"});
    healthy_nodes(7, {.label = "fewer"});
    for (int number = 1; number <= 8; ++number) {
        node(number, number <= 5 ? Traits{.label = "new", .fails = number == 2} : Traits{1.3, "new", "2.0"});
    }
    answer({"merge", "nodes"});
    EXPECT_EQ(answer({"compare", "old", "same"}).at("verdict"), "pass");
    EXPECT_THAT(answer({"compare", "old", "fewer"}, 3).at("shortfalls").at(0), HasSubstr("n08"));
    const json findings = answer({"compare", "old", "new"}, 1).at("findings");
    EXPECT_EQ(row(findings, "kind", "slower").at("device"), "cuda0@group2");
    EXPECT_EQ(row(findings, "kind", "wrong_result").at("device"), "cuda0@n02");
}

TEST_F(Cluster, SomeNodesThatBecomeSlowAreARegression) {
    healthy_nodes(6, {.label = "old"});
    for (int number = 1; number <= 6; ++number) {
        node(number, {number == 6 ? 1.2 : 1, "one"});
        node(number, {number > 3 ? 3.0 : 1, "half"});
    }
    answer({"merge", "nodes"});
    EXPECT_EQ(row(answer({"compare", "old", "one"}, 1).at("findings"), "kind", "slower").at("device"),
              "cuda0@n06");
    EXPECT_EQ(perfcal({"compare", "one", "one"}).status, 0) << "it was slow already";
    EXPECT_THAT(perfcal({"compare", "old", "half"}).out,
                AllOf(HasSubstr("cuda0@n04"), HasSubstr("regression")));
    EXPECT_EQ(answer({"fleet", "half"}, 1).at("named"), (Words{"n04", "n05", "n06"}));
}

TEST_F(Cluster, ANewFaultCannotHideBehindTheNodesThatAreListed) {
    healthy_nodes(22, {.label = "sound"});
    for (const char* label : {"old", "new"}) healthy_nodes(21, {.label = label, .fails = true});
    node(22, {.label = "old"});
    node(22, {.label = "new", .fails = true, .faulty_device = "cpu"});
    answer({"merge", "nodes"});
    EXPECT_EQ(row(answer({"compare", "old", "new"}, 1).at("findings"), "device", "cpu@n22").at("kind"),
              "wrong_result");
    // Now the others' faults are new too, and fill the list.
    EXPECT_THAT(answer({"compare", "sound", "new", "--device", "cpu"}, 3).at("shortfalls").at(0),
                HasSubstr("n22 failed or slowed in stream on cpu"));
}

TEST_F(Cluster, AFailureStandsUntilItsSizePasses) {
    node(1, {.label = "a", .fails = true});
    node(1, {.label = "b"});
    answer({"merge", "nodes"});
    EXPECT_EQ(answer({"fleet"}, 1).at("named"), Words{"n01"});
    sql("UPDATE cell SET sizes = '[16000]' WHERE sizes = '[8000]'");
    EXPECT_TRUE(answer({"fleet"}).at("named").empty());
}

TEST(NodeLists, FoldAndExpand) {
    for (const std::string list : {"login,gpu[08-11,20]", "n[9-11].site", "r1n[1-2],r2n7", "a[1,01]"})
        EXPECT_EQ(fold_node_list(expand_node_list(list)), list);
    EXPECT_EQ(expand_node_list("r[1-2]n[1,3] x\n"),
              (std::set<std::string>{"r1n1", "r1n3", "r2n1", "r2n3", "x"}));
    for (const char* bad : {"n[1-", "n[]", "n[3-1]", "n[a]", "n[1-9999][1-9999]"})
        EXPECT_THAT(error_of([&] { expand_node_list(bad); }), HasSubstr("not a list"));
}

}  // namespace
}  // namespace perfcal::test
