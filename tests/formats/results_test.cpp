#include "formats/results/results.h"

#include "db/database.h"
#include "host/chunks.h"
#include "tests/support/program.h"

namespace perfcal::test {
namespace {

class OtherTools : public ProgramTest {
public:
    /// "codelet device variant sizes: 8=1.5 ..." for each series, then each reason with its count.
    Words read(const std::string& text, const ResultOptions& options = {},
               const std::string& name = "file") const {
        const Results results = read_results(write(name, text), options);
        Words lines;
        for (const auto& series : results.series) {
            lines.push_back(fmt::format("{} {} {}", series.codelet, series.device, series.variant));
            for (const auto& size : series.size_names) lines.back() += " " + size;
            for (const auto& row : series.rows)
                lines.back() += fmt::format(" {}={:g}", row.sizes[0], row.time_us);
        }
        for (const auto& [reason, count] : results.skipped)
            lines.push_back(fmt::format("{} {}", count, reason));
        return lines;
    }

    std::string complaint(const std::string& text) const {
        return error_of([&] { read(text); });
    }

    static std::string benchmarks(const std::string& rows) {
        return R"({"context": {}, "benchmarks": [)" + rows + "]}";
    }

    static std::string cache(int size, const std::string& entries) {
        return fmt::format(R"({{"device_name": "NVIDIA X", "kernel_name": "add", "problem_size": {},
            "tune_params_keys": ["block"], "cache": {{ {})",
                           size, entries);
    }

    const std::string starpu_44 =
        "# version\n44\n1\n1\n1 # CUDA\n2\n1\n1\n3\n0 0 0 0 nan nan 0 0 0\nnan nan nan\n"
        "a1 400 0 2.5e+01 1 250 7000 10\r\nb2 800 50 1 500 26000 10\nc3 9 0 0 0 0 0 0\n";
};

TEST_F(OtherTools, GoogleBenchmarksOldestLayout) {
    EXPECT_EQ(
        read(benchmarks(R"({"name": "copy/8k", "real_time": 2000}, {"name": "copy/8k", "real_time": 4000},
        {"name": "copy/8k_mean", "real_time": 3000}, {"name": "copy/8k_stddev", "real_time": -nan},
        {"name": "find_mean", "real_time": 5})")),
        (Words{"copy cpu  n 8192=2 8192=4", "find_mean cpu  0=0.005", "2 it is an aggregate of other rows"}));
}

TEST_F(OtherTools, GoogleBenchmarksNamesAndRows) {
    const std::string text = "Running ./bench\n{\n" + benchmarks(R"(
        {"name": "Fix/Case/rows:64/0/min_time:0.1/real_time/threads:2", "run_type": "iteration", "real_time": 3,
         "cpu_time": 5, "time_unit": "ms", "rate": Infinity, "label": "C:\Users\users"},
        {"name": "gemm/2/3", "real_time": 1, "cpu_time": 1, "time_unit": "s", "M": 2.0, "K": 3.0},
        {"name": "only/4_mean", "run_name": "only/4", "run_type": "aggregate", "real_time": 9, "cpu_time": 9},
        {"name": "only/4_median", "run_name": "only/4", "run_type": "aggregate", "real_time": 8, "cpu_time": 8},
        {"name": "bad/1", "error_occurred": true, "error_message": "no GPU"},
        {"name": "empty", "real_time": 0, "cpu_time": 0})")
                                                          .substr(1);
    EXPECT_EQ(read(text), (Words{"Fix/Case cpu arg2=0,threads:2 rows 64=6000", "gemm cpu  M K 2=1e+06",
                                 "only cpu  n 4=0.008", "1 it is an aggregate of other rows",
                                 "1 its time is not a positive number", "1 the benchmark failed: no GPU"}));
    EXPECT_THAT(read(text, {.time = "cpu_time"}).at(0), HasSubstr("64=5000"));
}

TEST_F(OtherTools, GoogleBenchmarksThreadsGiveACallsWallTimeInEveryVersion) {
    const auto under = [&](const std::string& context) {
        // The second "threads" of a row is a user's counter.
        return read(R"({"context": {)" + context + R"(}, "benchmarks": [
            {"name": "f/threads:4", "threads": 4, "real_time": 1000},
            {"name": "g/threads:4", "threads": 1, "real_time": 1000, "threads": 4}]})");
    };
    for (const char* old : {"", R"("library_version": "v1.8.5-3-gabc")"})
        EXPECT_EQ(under(old), (Words{"f cpu threads:4 0=4", "g cpu threads:4 0=1"})) << old;
    for (const char* recent : {R"("library_version": "v1.9.0")", R"("library_version": "1.10.2")"})
        EXPECT_EQ(under(recent), (Words{"f cpu threads:4 0=1", "g cpu threads:4 0=1"})) << recent;
    EXPECT_THAT(under(R"("library_version": "v0.0.0")"),
                testing::ElementsAre("g cpu threads:4 0=1", HasSubstr("library_version")));
}

TEST_F(OtherTools, BenchmarksOfOneNameStayApartIfTheyTimeTheSameCall) {
    const Words apart{"f cpu  n 8=1", "f(2) cpu  n 8=100"};
    for (
        const char* rows : {
            R"({"name": "f/8", "family_index": 1, "real_time": 1e5}, {"name": "f/8", "family_index": 0, "real_time": 1e3})",
            R"({"name": "f/8", "repetition_index": 0, "real_time": 1e3}, {"name": "f/8", "repetition_index": 0, "real_time": 1e5})",
            R"({"name": "f/8", "real_time": 1e3}, {"name": "f/8", "real_time": 1e5})",
            R"({"name": "f/8", "real_time": 1e3}, {"name": "f/8/manual_time", "real_time": 1e5})",
            R"({"name": "f/8", "family_index": 0, "real_time": 1e3},
                {"name": "f/8_mean", "run_type": "aggregate", "family_index": 1, "real_time": 1e5})",
        }) {
        EXPECT_EQ(read(benchmarks(rows)), apart) << rows;
    }
    EXPECT_EQ(read(benchmarks(R"({"name": "f/8", "family_index": 0, "real_time": 1e3},
        {"name": "f/8", "family_index": 0, "real_time": 2e3}, {"name": "f/9", "family_index": 1, "real_time": 3e3})")),
              Words{"f cpu  n 8=1 8=2 9=3"});

    const std::string nvbench = R"({"name": "f", "states": [{"device": 0,
        "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "1e-6"}]}]}]})";
    EXPECT_EQ(
        read(R"({"devices": [], "benchmarks": [)" + nvbench + "," + replaced(nvbench, "1e-6", "1e-4") + "]}"),
        (Words{"f cuda0  0=1", "f(2) cuda0  0=100"}));
}

TEST_F(OtherTools, KernelTunersEveryEntryIsUsedOrCounted) {
    const std::string entries = R"("1": {"block": 1, "time": 0.25}, "1": {"block": 1, "time": 0.5},
        "2": {"block": 2, "GFLOP/s": "RuntimeFailedConfig"}, "4": {"block": 4})";
    for (const char* ending : {"", "\n", ",", ",\r\n", "}\n}"}) {
        EXPECT_EQ(read(cache(8, entries + ending)),
                  (Words{"add cuda0  n 8=250", "1 the configuration failed: RuntimeFailedConfig",
                         "1 the configuration failed: no time"}))
            << ending;
    }
    EXPECT_THAT(complaint(cache(8, "")), HasSubstr("no times"));
    EXPECT_THAT(complaint(cache(8, R"("1": {"block": 1, "time": 0.2)")), HasSubstr("cut short"));
    EXPECT_THAT(complaint(cache(8, entries + R"(}, "cache": {}})")), HasSubstr("twice"));
    EXPECT_EQ(read(replaced(cache(8, entries), "NVIDIA X", "x86_64")).at(0), "add cpu  n 8=250");
}

TEST_F(OtherTools, ATunersEvaluationsTakeTheOrderOfAnEarlierImportsSizes) {
    answer({"import", write("times.csv", "codelet,y,x,time_us\nadd,4,2,1\n"), "--device", "cuda0"});
    const std::string tuned = cache(8, R"("1": {"block": 1, "time": 0.25}}})");
    answer({"import", write("cache.json", replaced(tuned, ": 8,", ": [8, 16],"))});
    const auto searches = Database::open_for_reading(database()).read_searches("add", "imported");
    EXPECT_EQ(searches.at(0).evaluations.at(0).sizes, (Sizes{16, 8}));
}

TEST_F(OtherTools, StarpusEveryEntryIsUsedOrCounted) {
    EXPECT_EQ(read(replaced(starpu_44, "b2", "a1") + "d4 16 0 5 1 50 260 10\n", {}, "k.one"),
              (Words{"k cuda2 impl0 bytes 800=50", "1 a later entry has its footprint", "1 it has no samples",
                     "1 it is past the file's last declared entry"}));
    write("models/k.one", starpu_44);
    write("models/k.two", starpu_44);
    write("models/law.one", "44\n1\n1\n0\n0\n1\n1\n0\n1 2 3 4 0.5 1 20 8 64\nnan nan nan\n");
    EXPECT_EQ(read_results(folder / "models", {.host = "one"}).skipped,
              (std::map<std::string, size_t>{{"it has no samples", 1},
                                             {"it is a regression, with no entries", 1},
                                             {"it is of another host", 3}}));
    write("models/damaged.one", "# Performance Model Version\n4x\n");
    EXPECT_THAT(error_of([&] { read_results(folder / "models", {}); }), HasSubstr("damaged.one:2: "));
}

TEST_F(OtherTools, AFileThatStarpuWouldAbortOnIsImportedWithoutItsPredictions) {
    const std::string odd = "\xEF\xBB\xBF" + replaced(starpu_44, "800 50 1 ", "800 50 -nan ");
    write("models/perfcal/exported/k.one", "cuda2 0 000000a1\n");
    EXPECT_EQ(
        read(odd, {}, "models/codelets/45/k.one"),
        (Words{"k cuda2 impl0 bytes 800=50", "1 it has no samples", "1 it is one of perfcal's predictions"}));
}

TEST_F(OtherTools, NvbenchInBothLayouts) {
    const Words expected{"sum cuda1 T=F32 Items 1024=2.5", "1 the benchmark was skipped: too big"};
    EXPECT_EQ(read(R"({"devices": [], "benchmarks": [{"name": "sum", "states": [
        {"device": 1, "axis_values": [{"name": "T", "type": "string", "value": "F32"}, {"name": "Items", "type": "int64", "value": "1024"}],
         "summaries": [{"tag": "nv/batch/time/gpu/mean", "data": [{"name": "value", "value": "1e-6"}]},
                       {"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "2.5e-6"}]}]},
        {"device": 1, "summaries": null, "is_skipped": true, "skip_reason": "too big"}]}]})"),
              expected);
    EXPECT_EQ(read(R"j({"devices": [], "benchmarks": [{"name": "sum", "states": {
        "a": {"device": 1, "axis_values": {"T": {"type": "string", "value": "F32"}, "Items": {"type": "int64", "value": 1024}},
              "summaries": {"Average GPU Time (Cold)": {"value": {"type": "float64", "value": 2.5e-6}}}},
        "b": {"is_skipped": true, "skip_reason": "too big"}}}]})j"),
              expected);
}

TEST_F(OtherTools, KernelTunerCachesAreServedAndReplayedEvenIfUnclosedOrPacked) {
    const std::string entries = R"("1": {"block": 1, "time": 0.5}, "2": {"block": 2, "time": 0.25},
        "4": {"block": 4, "time": "CompilationFailedConfig"}, "8": {"block": 8, "time": 1e20})";
    write("small.json", cache(100, entries + "}}"));
    write("small.json.gz", gzipped(cache(100, entries + ",\n")));
    write("large.json", cache(10'000, R"("1": {"block": 1, "time": 25}, "2": {"block": 2, "time": 30}}})"));
    const json first = answer({"import", "small.json"});
    EXPECT_EQ(first.at("imported"), 2);
    EXPECT_EQ(first.at("skipped").size(), 2);
    EXPECT_EQ(answer({"import", "small.json.gz"}).at("imported"), 0) << "the same content";
    answer({"import", "large.json"});
    for (const auto& [n, block, time_us] : {std::tuple("n=100", 2, 250), {"n=10000", 1, 25'000}}) {
        const json prediction = answer({"predict", "add", n, "--device", "cuda0"}).at("predictions").at(0);
        EXPECT_EQ(prediction.at("config").at("block"), block);
        EXPECT_EQ(prediction.at("time_us"), time_us);
        EXPECT_EQ(prediction.at("verification"), "none");
    }
    EXPECT_EQ(answer({"import", "small.json", "--label", "other"}).at("imported"), 2);
    EXPECT_EQ(answer({"tune", "--replay", "small.json.gz"}).at("best").at("time_us"), 250);
}

TEST_F(OtherTools, AHeaderIsRefusedForCachesWithDifferentTunables) {
    answer({"import", write("a.json", cache(100, R"("1": {"block": 1, "time": 1}}})"))});
    const std::string other = cache(1000, R"("1": {"tile": 1, "time": 2}}})");
    answer({"import", write("b.json", replaced(other, "block", "tile"))});
    EXPECT_THAT(perfcal({"export", "header", "add"}).err, HasSubstr("one set of tunables"));
}

TEST_F(OtherTools, LaterFilesAddToEarlierOnesWhateverTheirShapeOrOrder) {
    answer({"import", write("a.csv", "m,n,time_us\n10,1000,5\n"), "--codelet", "k", "--device", "cpu"});
    answer({"import", write("b.csv", "N,M,time_us\n20,30,7\n"), "--codelet", "k", "--device", "cpu"});
    for (const auto& [shape, block] : {std::pair("[8, 4]", 1), {"[4, 8]", 2}}) {
        const std::string text = cache(77, fmt::format(R"("a": {{"block": {0}, "time": {0}}}}}}})", block));
        answer({"import", write("c.json", replaced(text, "77", shape))});
    }
    for (const auto& [call, time_us] : {std::pair(Words{"predict", "k", "m=10", "n=1000"}, 5),
                                        {{"predict", "k", "m=30", "n=20"}, 7},
                                        {{"predict", "add", "x=8", "y=4"}, 1000},
                                        {{"predict", "add", "x=4", "y=8"}, 2000}}) {
        EXPECT_EQ(answer(call).at("predictions").at(0).at("time_us"), time_us);
    }
}

TEST_F(OtherTools, StarpusFormatsAndFolders) {
    const Words expected{"k.v2 cuda2 impl0 bytes 400=25 800=50", "1 it has no samples"};
    EXPECT_EQ(read(starpu_44, {}, "models/44/k.v2.one"), expected);
    EXPECT_EQ(read(replaced(replaced(starpu_44, "44", "45"), "nan nan nan\n", "nan nan nan\n0\n"), {},
                   "models/45/k.v2.two"),
              expected);
    write("models/bus/one.config", "48\n1\n");
    EXPECT_EQ(answer({"import", "models"}).at("imported"), 4);
    EXPECT_EQ(sql("SELECT device FROM series"), (Words{"cuda2@one", "cuda2@two"}));
    EXPECT_EQ(answer({"import", "models", "--host", "two"}).at("models").at(0).at("device"), "cuda2");
    EXPECT_EQ(read(starpu_44, {.host = "one"}, "k.v2.one.gz"), expected);
}

TEST_F(OtherTools, RepeatedSizeNamesAreToldApart) {
    EXPECT_EQ(read(benchmarks(R"({"name": "f/a:1/a_4:1/a_6:1/a:1", "real_time": 1000})")),
              Words{"f cpu  a a_4 a_6 a_2 1=1"});
}

TEST_F(OtherTools, MistakesAreNamedWithTheirPlace) {
    EXPECT_THAT(complaint(benchmarks("\n\n{\"name\" 1}")), HasSubstr("file:3: "));
    EXPECT_THAT(complaint("{\"benchmarks\": [\n{\"name\": \"a"),
                AllOf(HasSubstr("file:2: "), HasSubstr("cut short")));
    EXPECT_THAT(complaint(benchmarks(R"({"name": "a", "real_time": "x"})")),
                HasSubstr("benchmarks[0].real_time"));
    EXPECT_THAT(complaint(benchmarks(R"({"name": "a", "real_time": 1, "time_unit": "h"})")),
                HasSubstr("time_unit"));
    EXPECT_THAT(complaint(benchmarks("")), HasSubstr("no times"));
    EXPECT_THAT(complaint("{\"a\": 1}"), HasSubstr("not that of Google Benchmark"));
    EXPECT_THAT(complaint("{\"a\": " + std::string(128, '[')), HasSubstr("128 deep"));
    EXPECT_THAT(complaint(replaced(starpu_44, "2.5e+01", "x")), HasSubstr("file:12: "));
    EXPECT_THAT(complaint(starpu_44.substr(0, starpu_44.find("c3"))), HasSubstr("the file ends"));
    EXPECT_THAT(complaint(replaced(starpu_44, "44", "42")), HasSubstr("44 or 45"));
    EXPECT_THAT(complaint(gzipped(benchmarks("")).substr(0, 40)), HasSubstr("cut short"));
}

using SlowOtherTools = OtherTools;

TEST_F(SlowOtherTools, MoreThanTwoGibibytesIsRefusedPackedOrNot) {
    std::filesystem::resize_file(write("plain.json", "{"), uintmax_t{3} << 30);
    std::string packed = gzipped("{");
    const std::string spaces = gzipped(std::string(16 << 20, ' '));
    for (int i = 0; i < 129; ++i) packed += spaces;
    write("packed.json.gz", packed);
    for (const char* file : {"plain.json", "packed.json.gz"})
        EXPECT_THAT(perfcal({"import", file}).err, HasSubstr("2 GiB"));
}

}  // namespace
}  // namespace perfcal::test
