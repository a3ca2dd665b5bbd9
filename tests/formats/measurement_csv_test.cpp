#include "formats/measurement_csv.h"

#include <fstream>
#include <sstream>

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
    const std::vector<PlainSeries> all{{"=a,\"b\"", "cpu", "#v;", {"m", "n"}, {{{1, 2}, 1, 0.1 + 0.2}}},
                                       {"c", "cuda0", "'-x", {"n"}, {{{3}, 2, 1e-7}}}};
    std::ostringstream out;
    write_measurements(out, all);
    EXPECT_THAT(out.str(), testing::StartsWith("codelet,device,variant,process,m,n,time_us\n\"'=a,"));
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
