#include "formats/measurement_csv.h"

#include <fstream>
#include <sstream>

#include "formats/space_file.h"
#include "tests/support/sandbox.h"

namespace perfcal::test {
namespace {

class MeasurementCsv : public Sandbox {
public:
    /// The file as perfcal would write it back, without the columns that it lacks.
    std::string read(const std::string& text, const CsvOptions& options = {}) const {
        std::string result;
        for (const auto& series : read_measurements(write("t.csv", text), options)) {
            for (const auto& row : series.rows) {
                for (size_t i = 0; i < series.size_names.size(); ++i)
                    result += fmt::format("{}={} ", series.size_names[i], row.sizes[i]);
                result += fmt::format("{:g}; ", row.time_us);
            }
        }
        return result;
    }

    std::string refusal(const std::string& text) const {
        return error_of([&] { read(text); });
    }

    Words skipped;
    const CsvOptions counting{.on_skipped = [this](size_t rows, const std::string& reason) {
        skipped.push_back(fmt::format("{} {}", rows, reason));
    }};
};

TEST_F(MeasurementCsv, ReadsFilesAsPeopleSaveThem) {
    for (const char* text : {
             "n,time_us\n1024,1.5\n2048,1250.25\n",
             "\xEF\xBB\xBFn,time_us\r\n1024,1.5\r\n2048,1250.25",
             "n;time_us\n1024;1,5\n2048;1250,25\n",
             "n;time_us\n1.024;1,5\n2.048;1.250,25\n",
             "n\ttime_us\n1024\t1,5\n2048\t1250,25\n",
             "N,Time (ms)\n1024,0.0015\n2048,1.25025\n",
             "Times of blur, on Monday\n\n n , time_us \n,\n1024, 1.5\n\n2048 ,1250.25\n,\n",
             "\"n\",\"time_us\"\n\"1,024\",\"1.5\"\n\"2,048\",\"1,250.25\"\n",
             ",n,time_ns,\n0,1024.0,1.5e3,\n1,2.048E+03,1250250,\n",
             "# n time_us\n1024   1.5\n# a comment\n2048 1250.25\n",
             "time_us,n\n1.5,1024\ntime_us,n\n1250.25,2048\n",
             "n,time_us\n1024,1.5\n2048,1250.25\nTotal:,1251.75\n",
             ",n,time_us\n0,1024,1.5\n1,2048,1250.25\nTotal,3072,1251.75\n",
             "codelet,n,time_us\nsum,1024,1.5\nsum,2048,1250.25\nsum Total,,1251.75\nGrand Total,,1251.75\n",
         }) {
        EXPECT_EQ(read(text), "n=1024 1.5; n=2048 1250.25; ") << text;
    }
}

TEST_F(MeasurementCsv, NamesWhatIsAmbiguous) {
    const std::string text = "n\ttime_us\n1\t1,500\n2\t900\n";
    EXPECT_THAT(refusal(text), AllOf(HasSubstr("t.csv:2:"), HasSubstr("--decimal")));
    EXPECT_EQ(read(text, {.decimal_mark = ','}), "n=1 1.5; n=2 900; ");
    EXPECT_THAT(refusal("n,time\n1,2\n"), HasSubstr("t.csv:1: the time column has no unit"));
    EXPECT_THAT(refusal("n,time_us\n1,2,5\n"), AllOf(HasSubstr("t.csv:2:"), HasSubstr("decimal commas")));
    EXPECT_THAT(refusal("n,time_us,time_ms\n1,2,5\n"), HasSubstr("mean the same"));
    EXPECT_THAT(refusal("n,note,time_us\n1,warm,5\n"), HasSubstr("--ignore note"));
    for (const char* doubtful :
         {"codelet,n,time_us\na,1,5\nSum,,5\n", "codelet,n,time_us\na,1,5\nTotal,1,5\n",
          "variant,n,time_us\na,1,5\nmax,,5\n"})
        EXPECT_THAT(refusal(doubtful), AllOf(HasSubstr("t.csv:3: "), HasSubstr("sum up other rows")))
            << doubtful;
    EXPECT_EQ(read("codelet,device,n,time_us\nsum,cpu,,5\ntotal,cpu,,6\n"), "5; 6; ");
    EXPECT_EQ(read("n,note,time_us\n1,warm,5\n", {.ignored = {"Note"}}), "n=1 5; ");
}

TEST_F(MeasurementCsv, RefusesNumbersThatReadTwoWays) {
    for (const char* text : {
             "n\ttime_us\n500\t625\n1000\t1.250\n",
             "n;time_us\n500;625\n1000;1,250\n",
             "n;time_us\n500;625\n1000;1.250\n",
             "n,time_us\n500,625\n1000,1.250\n",
             "n,time_us\n500,625\n1000,\"1,250\"\n",
             "n time_us\n500 625\n1000 1.125\n",
             "n\ttime_us\n500\t12\n1.000\t120\n",
             "n,time_us\n500,12\n1.000,120\n",
             "n;time_us\n500;12\n1,000;120\n",
             "n\ttime_us\n500\t0.125\n1.000\t0.250\n",
             "time_us\n625\n1.250\n",
         }) {
        EXPECT_THAT(refusal(text), AllOf(HasSubstr("t.csv:3: '1"), HasSubstr("--decimal"))) << text;
    }
    EXPECT_THAT(refusal("n\trate\ttime_us\n8\t12.345\t1.250\n"), HasSubstr("--decimal"));
    EXPECT_THAT(refusal("n\ttime_us\n1.000\t1.250\n"), HasSubstr("--decimal"));
    EXPECT_EQ(read("n\ttime_us\n1.000\t1.250\n", {.decimal_mark = ','}), "n=1000 1250; ");
    EXPECT_EQ(read("n\ttime_us\n1.000\t1.250\n", {.decimal_mark = '.'}), "n=1 1.25; ");
    EXPECT_THAT(error_of([&] { read_sizes(write("s.csv", "n\n500\n1.000\n"), {}, {.sizes = {{"n"}}}); }),
                HasSubstr("--decimal"));
    EXPECT_THAT(error_of([&] { read_space(write("s.csv", "b\ttime_us\n1\t625\n2\t1.250\n"), {}); }),
                HasSubstr("--decimal"));
}

TEST_F(MeasurementCsv, ReadsThreeDecimalsAsProgramsPrintThem) {
    for (const char* text : {
             "n,time_us\n8,1.125\n64,12.000\n",
             "n\ttime_us\n8\t1.125\n64\t12.000\n",
             "n time_us \n8 1.125 \n64 12.000 \n",
             "n;time_us\n8;1.125\n64;12.000\n",
             "n;time_us\n8;1,125\n64;12,000\n",
             "n,time_us\n8,1.125\n64,12\n",
             "n,time_us\n8.000,1.125\n64.000,12.000\n",
         }) {
        EXPECT_EQ(read(text), "n=8 1.125; n=64 12; ") << text;
    }
    EXPECT_EQ(read("n time_us\n8.000 0.125\n"), "n=8 0.125; ");
    EXPECT_EQ(read("n\ttime_us\n512\t625\n1.024\t1.250\n"), "n=512 625; n=1024 1250; ");
    EXPECT_EQ(read("n,time_us\n\"1,000\",12\n"), "n=1000 12; ");
    EXPECT_EQ(read("n;time_us\n1.000;12\n"), "n=1000 12; ");
    const RecordedSpace space = read_space(write("s.csv", "tile,time_us\n\"4,4\",1.250\n\"8,8\",0\n"), {});
    EXPECT_EQ(space.times_us.at({0}), 1.25);
}

TEST_F(MeasurementCsv, KnowsATimeByItsHeading) {
    for (const auto& [heading, time_us] : {std::pair("seconds", 2e6),
                                           {"Time (sec)", 2e6},
                                           {"time in seconds", 2e6},
                                           {"Time/s", 2e6},
                                           {"elapsed_s", 2e6},
                                           {"runtime_ms", 2e3},
                                           {"wallTimeMs", 2e3},
                                           {"ms", 2e3},
                                           {"TIMEMS", 2e3},
                                           {"Duration [msec]", 2e3},
                                           {"Latency (\u00b5s)", 2},
                                           {"mean_usec", 2},
                                           {"ns/op", 2e-3}}) {
        EXPECT_EQ(read(fmt::format("n,{}\n8,2\n", heading)), fmt::format("n=8 {:g}; ", time_us)) << heading;
    }
    for (const char* heading :
         {"GB/s", "gb_s", "run/s", "t/s", "items_per_second", "stddev_us", "runtimes", "s"})
        EXPECT_THAT(refusal(fmt::format("n,{}\n8,2\n", heading)), HasSubstr("no header with a time"))
            << heading;
    EXPECT_THAT(refusal("n,cpu_ms,gpu_ms\n8,2,3\n"), HasSubstr("--ignore"));
    EXPECT_EQ(read("n,cpu_ms,gpu_ms\n8,2,3\n", {.ignored = {"cpu_ms"}}), "n=8 3000; ");
    EXPECT_EQ(read("duration_ms,time_us\n8,2\n"), "duration_ms=8 2; ");
    EXPECT_EQ(read_sizes(write("s.csv", "seconds,gpu_ms\n8,0.5\n"), {}, {.sizes = {{"seconds"}}}),
              std::vector<Sizes>{{8}});
}

TEST_F(MeasurementCsv, TakesNeitherATitleNorARowForTheHeader) {
    for (const char* text :
         {"Runtime (ms)\nof blur, on 3 May\nn,time_us\n8,2\n", "Time in seconds\nn time_us\n8 2\n",
          "Elapsed (s),12\nRepeats,5\nn,time_us\n8,2\n", "# All times are wall seconds\n# n time_us\n8 2\n",
          "codelet,n,time_us\ntime_s,8,2\n"})
        EXPECT_EQ(read(text), "n=8 2; ") << text;
    EXPECT_THAT(refusal("n,time\n,ms\n1,2\n"), HasSubstr("t.csv:1: the time column has no unit"));
    EXPECT_THAT(refusal("# n time_us\n8 2\n# n time_ms\n16 3\n"),
                HasSubstr("t.csv:3: this comment is another"));
}

TEST_F(MeasurementCsv, CountsOrRefusesEveryRowThatItDoesNotUse) {
    EXPECT_EQ(read("Repeats,5\n4,1\nn,time_us\n8,2\n#16,3\n# a note\nTotal,2\n", counting), "n=8 2; ");
    EXPECT_EQ(std::exchange(skipped, {}),
              (Words{"1 a total of other rows", "1 it is above the header", "1 it starts with #"}));
    EXPECT_EQ(
        read_sizes(write("s.csv", "codelet,n\na,1\nc,2\nb,3\n"), counting, {.name = "c", .sizes = {{"n"}}}),
        std::vector<Sizes>{{2}});
    EXPECT_EQ(std::exchange(skipped, {}), Words{"2 it is of another codelet"});
    EXPECT_EQ(read_space(write("s.csv", "time_us,b\n5,1\n#N/A,2\n5,Total\n"), counting).times_us.size(), 2);
    EXPECT_EQ(skipped, Words{"1 a total of other rows"});
    EXPECT_EQ(read_space(write("s.csv", "mode,time_us\npart,5\ntotal,4\n"), {}).times_us.size(), 2);

    EXPECT_THAT(refusal("n,time_us\n8,2\n#REF!,3\n"), HasSubstr("t.csv:3: "));
    for (const char* text : {",time_us\n1024,2\n2048,3\n", ",n,time_us\nblur,8,2\nscan,8,3\n"})
        EXPECT_THAT(refusal(text), HasSubstr("t.csv:2: column 1 has no name")) << text;
    EXPECT_EQ(read(",time_us\n1,2\n2,3\n"), "2; 3; ");
}

TEST_F(MeasurementCsv, ALineBreakIsNamedInAHeadingAndHarmlessInATitle) {
    for (const char* header : {"\"row\ncount\",time_us", "n;\"time\n(us)\"", "time_us\t\"row\r\ncount\""}) {
        EXPECT_THAT(refusal(fmt::format("title\n{}\n1,2\n", header)),
                    AllOf(HasSubstr("t.csv:2: "), HasSubstr("line break")))
            << header;
    }
    EXPECT_EQ(read("\"a long\ntitle\",\nn,time_us\n1,2\n"), "n=1 2; ");
}

TEST_F(MeasurementCsv, ReportsBadValuesWithTheirLines) {
    for (const char* row : {"2,0", "2,-1", "2,nan", "2,inf", "2,1e999", "2,", "2,fast", "0,1", "-2,1",
                            "2.5,1", ",1", "1e30,1", "2,\"1"}) {
        EXPECT_THAT(refusal(fmt::format("title\nn,time_us\n\n1,1.25\n{}\n", row)), HasSubstr("t.csv:5: "))
            << row;
    }
    EXPECT_THAT(refusal(""), HasSubstr("no header"));
    EXPECT_THAT(refusal("n,time_us\n"), HasSubstr("no rows"));
    EXPECT_THAT(refusal("a,b,c,d,e,time_us\n1,1,1,1,1,1\n"), HasSubstr("at most 4 sizes"));
}

TEST_F(MeasurementCsv, RefusesInputPastItsLimits) {
    EXPECT_THAT(refusal("n,time_us\n1,1\n" + std::string(CsvText::longest_line + 1, '1')),
                HasSubstr("t.csv:3: the line is longer than 1 MiB"));
    std::string rows(2 * (CsvText::most_rows + 1), '\n');
    for (size_t i = 0; i < rows.size(); i += 2) rows[i] = '1';
    EXPECT_THAT(refusal("time_us\n" + rows), HasSubstr("more than 10 million rows"));
}

TEST_F(MeasurementCsv, WritesWhatItReadsAndKeepsTextAsText) {
    const std::vector<ExportedSeries> all{
        {{"=a,\"b\"", "cpu", "#v;", {"m", "n"}, {{{1, 2}, 1, 0.1 + 0.2}}},
         {{"A=1,5 B='x'", "full", "shared timer"}}},
        {{"c", "cuda0", "'-x", {"n"}, {{{3}, 2, 1e-7}}}, {{"", "none", ""}}}};
    std::ostringstream out;
    write_measurements(out, all);
    EXPECT_THAT(
        out.str(),
        testing::StartsWith("codelet,device,variant,process,m,n,time_us,config,verification,doubts\n\"'=a,"));
    const auto back = read_measurements(write("t.csv", out.str()), {});
    ASSERT_EQ(back.size(), 2);
    for (size_t i = 0; i < 2; ++i) {
        EXPECT_EQ(std::tie(back[i].codelet, back[i].variant, back[i].size_names, back[i].rows[0].sizes,
                           back[i].rows[0].time_us),
                  std::tie(all[i].codelet, all[i].variant, all[i].size_names, all[i].rows[0].sizes,
                           all[i].rows[0].time_us));
    }
}

TEST_F(MeasurementCsv, SizesNeedNoTimeAndComeInTheCodeletsOrder) {
    const CodeletInfo codelet{.name = "c", .sizes = {{"m"}, {"n"}}};
    EXPECT_EQ(read_sizes(write("s.csv", "N;M;time_us\n2;1;5\n4;3;5\nTotal;;10\n"), {}, codelet),
              (std::vector<Sizes>{{1, 2}, {3, 4}}));
    EXPECT_EQ(read_sizes(write("s.csv", "codelet,m,n,time_us\nother,,9,0\nc,1,2,\n"), {}, codelet),
              (std::vector<Sizes>{{1, 2}}));
    EXPECT_THAT(error_of([&] { read_sizes(write("s.csv", "m\n1\n"), {}, codelet); }), HasSubstr("s.csv:2: "));
}

}  // namespace
}  // namespace perfcal::test
